// Where a ray meets the tissue (entry.cl).
typedef struct __attribute__((aligned(16))) {
    int x, y, z;
    Vector offset;
    float distance;  // flown outside the tissue
    int axis;        // of the face entered; -1 if the ray started in tissue
    uint label;      // 0 if it missed
    uint oblique;    // it came through a true surface, and `axis` is the nearest to this normal:
    Vector normal;
} Entry;
