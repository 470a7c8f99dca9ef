typedef struct {
    float x, y, z;
} Vector;

// The state of one photon's random stream (random.cl).
typedef struct {
    uint value, carry;
} Random;

// A table of shares holds whole numbers from 0 to this (`place_among` in random.cl).
#define WHOLE_SHARE 0x80000000U
// A table of scattering angles has shortcuts for so many equal parts of that (physics/phase_table.cl).
#define PHASE_SHORTCUTS 2048
