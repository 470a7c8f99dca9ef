// The events that the walk announces, and the scorer of each pass that listens. A scorer cannot change the
// photon or draw from its stream, so every pass sees the same path.
//
// A photon's life is on_launch; any number of on_scatter and on_segment; on_escape if it leaves; and on_end.
// With FLUORESCENT that is the life of the emitted light, which starts with on_emission. Of the exciting
// light only the launch is scored.

// The photon has entered the tissue.
FUNCTION void on_launch(WorkItem* item, const Photon* p) {
    if (item->pass == PASS_TALLY) {
        tally_launch(item, p);
    } else if (senses(item)) {
        sense_launch(item);
    } else if (traces(item)) {
        trace_launch(item, p);
    }
    if (makes_records(item)) {
        detail_launch(item, p);
    }
}

// Fluorescent light starts.
FUNCTION void on_emission(WorkItem* item, const Photon* p) {
    if (item->pass != PASS_TALLY) {
        on_launch(item, p);
        return;
    }
    count(item, p, item->world->scene.emission_counter, p->track.weight);
    if (makes_records(item)) {
        detail_launch(item, p);
    }
}

// It has just turned.
FUNCTION void on_scatter(WorkItem* item, const Photon* p, Deflection deflection) {
    if (makes_records(item) || senses(item)) {
        count_scattering(&item->story, &p->track, deflection);
    } else if (traces(item)) {
        trace_scatter(item, p, deflection);
    }
}

// It has come to the end of its path in a voxel. Its time is that of the end, and its weight still that of
// the start. `small` promises that the segment's lengths are under LARGE_VALUE.
FUNCTION void on_segment(WorkItem* item, const Photon* p, Segment segment, bool small) {
    if (is_exciting(&p->track)) {
        return;
    }

    if (item->pass == PASS_TALLY) {
        tally_segment(item, p, segment, small);
    } else if (senses(item)) {
        sense_segment(item, p);
    }
    if (makes_records(item)) {
        detail_segment(item, p);
    }
}

// It has left the tissue.
FUNCTION void on_escape(WorkItem* item, const Photon* p, Exit exit) {
    if (item->pass == PASS_TALLY) {
        if (tally_escape(item, p, exit) && makes_records(item)) {
            detail_escape(item, p, exit);
        }
    } else if (item->pass == PASS_DETAIL) {
        detail_escape(item, p, exit);
    } else if (senses(item)) {
        sense_escape(item, p, exit);
    }
}

// Its life is over. `fate` is the counter of the energy balance that takes the weight it has left.
FUNCTION void on_end(WorkItem* item, const Photon* p, uint fate) {
    if (is_exciting(&p->track)) {
        return;
    }

    if (item->pass == PASS_TALLY) {
        tally_end(item, p, fate);
    } else if (traces(item)) {
        trace_end(item, p);
    } else {
        require_detected(item);
    }
}

// Five rarer events.

// With MEDIUM_SUMS: it is about to change its medium, or to end.
FUNCTION void on_leaving_medium(const WorkItem* item, const Photon* p) {
    if (item->pass == PASS_TALLY && !is_exciting(&p->track)) {
        tally_medium(item, p);
    }
}

// Before a photon starts, light has missed the tissue or bounced off it; `counter` says which.
FUNCTION void on_loss(const WorkItem* item, const Photon* p, uint counter, float amount) {
    if (item->pass == PASS_TALLY) {
        count(item, p, counter, amount);
    }
}

// It has won at roulette, and its weight is about to grow by `factor`.
FUNCTION void on_boost(WorkItem* item, const Photon* p, float factor) {
    if (is_exciting(&p->track)) {
        return;
    }

    if (item->pass == PASS_TALLY) {
        count(item, p, COUNT_ROULETTE_GAIN, (factor - 1.0F) * p->track.weight);
    }
    if (makes_records(item)) {
        item->story.diary.launch_weight *= factor;
    }
}

// It is about to become one of so many copies, which share its weight.
FUNCTION void on_split(WorkItem* item, uint copies) {
    if (item->pass == PASS_DETAIL) {
        item->story.diary.launch_weight *= reciprocal((float)copies);
    }
}

// It was found to be late, and its last segment is about to be cut. It is `on_face` if a crossing found that.
FUNCTION void on_expiry(WorkItem* item, const Photon* p, bool on_face) {
    if (traces(item)) {
        note_expiry(item, &p->track, p->track.voxel + (on_face ? p->track.voxel_change : 0),
                    p->track.direction);
    }
}

// Whether the scorer would show a weight that is too faint for any tally, as a record does.
FUNCTION bool scores_faint_weights(const WorkItem* item) {
    return item->pass != PASS_TALLY || makes_records(item);
}
