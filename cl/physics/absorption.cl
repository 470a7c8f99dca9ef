// Absorption along a segment: a photon's path from one face of a voxel to the next, however often it
// scattered in between.
//
// Model: Beer and Lambert's law. Over a path L the weight w falls to w exp(-mua L). The integral of the
// weight along the path, w (1 - exp(-mua L)) / mua, estimates the voxel's fluence, and mua times it is
// absorbed. Neglects: any effect of the light on the tissue. Reference: Q. Fang and D. A.
// Boas, Opt. Express 17, 20178 (2009).

// Below this mua L a series replaces the exponential, so mua = 0 is no special case.
#define SERIES_LIMIT 0.3F

typedef struct {
    float weighted_length;  // the integral of the weight along it
    float plain_length;     // the weight at its start, times its length
    float weight_after;
} Segment;

FUNCTION bool suits_series(const Track* track) {
    return track->optics.mua * track->path < SERIES_LIMIT;
}

FUNCTION float flushed_if(bool wanted, float weight) {
    return wanted ? flushed(weight) : weight;
}

// The track's segment in its voxel. `by_series` promises that it suits the series, which spares a branch.
// Devices differ in weights below 2^-126, unless it `flushes` those to zero.
FUNCTION Segment segment_of(const Track* track, bool by_series, bool flushes) {
    const float mua = track->optics.mua;
    const float x = mua * track->path;
    const float high = fma(x, fma(x, held_float(-1.0F / 720), 1.0F / 120), -1.0F / 24);
    Segment segment;
    segment.plain_length = flushed_if(flushes, track->weight * track->path);
    segment.weighted_length =
        flushed_if(flushes, segment.plain_length * fma(x, fma(x, fma(x, high, 1.0F / 6), -0.5F), 1.0F));
    segment.weight_after = fma(-mua, segment.weighted_length, track->weight);
    if (!by_series && x >= SERIES_LIMIT) {
        const float kept = decay(x);
        segment.weighted_length = track->weight * (1.0F - kept) * reciprocal(mua);
        segment.weight_after = track->weight * kept;
    }
    segment.weight_after = flushed_if(flushes, segment.weight_after);
    return segment;
}

// Takes the segment's loss from the track, and starts its next one.
FUNCTION void absorb(Track* track, Segment segment) {
    track->absorbed = fma(track->optics.mua, segment.weighted_length, track->absorbed);
    track->weight = segment.weight_after;
    track->path = track->path_rest = 0.0F;
}

// The weight part-way through a segment.
FUNCTION float weight_now(const Track* track) {
    return flushed(track->weight * decay(track->optics.mua * track->path));
}
