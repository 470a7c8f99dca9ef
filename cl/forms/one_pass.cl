// With ONE_PASS there is no second pass: the first keeps a diary for every photon, and so can write the
// record of one that is detected. That costs every step a little, but no photon is run twice, and there is
// one kernel less to compile.
//
// Scorers write the diary in the work-item's story. It rests in the Photon while that waits in a lane, or for
// the next launch.

#if ONE_PASS

FUNCTION void open_diary(WorkItem* item, const Photon* p) {
    item->story.diary = p->diary;
}

FUNCTION void close_diary(const WorkItem* item, Photon* p) {
    p->diary = item->story.diary;
}

// Whether the end of this segment moves the diary's last medium into memory, which vectors cannot do.
FUNCTION bool closes_medium(const Photon* p) {
    return p->diary.label != p->track.label;
}

#else

FUNCTION void open_diary(WorkItem* item, const Photon* p) {}
FUNCTION void close_diary(const WorkItem* item, Photon* p) {}
FUNCTION bool closes_medium(const Photon* p) {
    return false;
}

#endif
