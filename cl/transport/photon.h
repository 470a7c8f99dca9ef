// Where a photon's deposits go in the volume tally (tally/place.cl).
typedef struct {
    ulong slot_cell;     // the first cell of its slot
    uint brick_cell;     // with BRICKS, its voxel's cell within a sheet
    uint hotspot_place;  // with HOTSPOT, its voxel relative to the hotspot
    uint source, pixel;  // that it came from, which decide its emitters (score/emitters.cl)
} TallyPlace;

// Which photon this is, and how many its work-item still has to run (tickets.cl).
typedef struct {
    ulong number;
    uint queued;
} Ticket;

typedef struct {
    Track track;
    TallyPlace place;
    Ticket ticket;
    Descent descent;  // with GUIDED
    uint off_window;  // with GUIDED: it must play the window at its next service
#if ONE_PASS
    Diary diary;  // while the work-item is busy with another photon (forms/one_pass.cl)
#endif
} Photon;
