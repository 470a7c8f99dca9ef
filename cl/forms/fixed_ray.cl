// With FIXED_RAY every photon starts on the same ray, as from a plain pencil beam, so its way to the tissue
// is found only once. The device finds it, since the host's arithmetic may give other bits.

#if FIXED_RAY
__kernel void find_fixed_entry(const SceneParams scene, GLOBAL Entry* entry SCENE_BUFFERS(SCENE_PARAMETER)) {
    const World world = {scene SCENE_BUFFERS(BUFFER_ARGUMENT)};
    Random unused = {0, 0};
    const Ray ray = draw_ray(&world, SOURCE_TYPE, 0, &unused);
    *entry = find_entry(&world, ray.position, ray.direction);
}
#endif

FUNCTION Entry entry_of(const WorkItem* item, const Ray* ray) {
    return FIXED_RAY ? *item->fixed_entry : find_entry(item->world, ray->position, ray->direction);
}
