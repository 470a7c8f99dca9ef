// Russian roulette, which ends faint photons without bias. It is played on entering a voxel.
//
// Model: below a threshold, one photon in ten goes on with ten times its weight. The threshold is at most 1,
// so no weight passes 10.
// Neglects: nothing on average, but it adds noise.
// Reference: L. Wang, S. L. Jacques and L. Zheng, Comput. Methods Programs Biomed. 47, 131 (1995).

#define ROULETTE_ODDS 10

// Whether weights decide paths, and may grow. The guide keeps within the same bound.
#define PLAYS_ROULETTE (ROULETTE || GUIDED)
// Emitted light sums up a whole path, and may have more energy than what excited it.
#define WEIGHTS_PASS_ONE (PLAYS_ROULETTE || FLUORESCENT)

FUNCTION bool is_faint(const SceneParams* scene, const Track* track) {
    return ROULETTE && !(track->weight >= scene->roulette_weight);
}

FUNCTION bool wins_roulette(Track* track) {
    return uniform_below(&track->random, ROULETTE_ODDS) == 0;
}
