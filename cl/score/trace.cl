// The trace pass, which runs the first photons again for their trajectories: a point at the launch, at each
// scattering event and at the end. One launch counts each photon's points, so that the next can write them in
// order.

FUNCTION void add_point(WorkItem* item, const Photon* p, Vector position, Stokes stokes) {
    Story* story = &item->story;
    if (item->launch->writes_points) {
        const uint index = item->scores.point_offsets[story->row] + story->point_count;
        if (index < item->scores.point_offsets[story->row + 1]) {
            const Point point = {position, weight_now(&p->track), p->place.source};
            item->scores.points[index] = point;
            if (POLARISED) {
                item->scores.stokes[index] = stokes;
            }
        }
    }
    story->stokes = stokes;
    ++story->point_count;
}

FUNCTION void trace_launch(WorkItem* item, const Photon* p) {
    item->story.point_count = 0;
    item->story.expired = false;
    add_point(item, p, position_of(item->world, &p->track), meridian_stokes(&p->track));
}

// The walk notices that the window has ended only some steps later. At the first sign of it, this goes back
// along the photon's last straight line to where it then was. Its offset is from the centre of `voxel`.
FUNCTION void note_expiry(WorkItem* item, const Track* track, int voxel, Vector direction) {
    if (!item->story.expired) {
        const float back = path_in_window(&item->world->scene, track) - track->path;
        item->story.expired = true;
        item->story.expired_at =
            UNEVEN ? along(grid_position(item->world, voxel, track->offset), back, direction)
                   : grid_position(item->world, voxel, along(track->offset, back, direction));
    }
}

FUNCTION void trace_scatter(WorkItem* item, const Photon* p, Deflection deflection) {
    if (is_late(&item->world->scene, &p->track)) {
        note_expiry(item, &p->track, p->track.voxel, deflection.incoming);
    } else {
        add_point(item, p, position_of(item->world, &p->track), meridian_stokes(&p->track));
    }
}

FUNCTION void trace_end(WorkItem* item, const Photon* p) {
    add_point(item, p, item->story.expired ? item->story.expired_at : position_of(item->world, &p->track),
              item->story.expired ? item->story.stokes : meridian_stokes(&p->track));
    if (!item->launch->writes_points) {
        item->scores.point_offsets[item->story.row] = item->story.point_count;
    }
}
