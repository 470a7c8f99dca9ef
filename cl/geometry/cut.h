// A cut voxel is one that a true surface passes through (docs/surfaces.md). All here is in the voxel's own
// coordinates, which run from -0.5 to 0.5 along each axis whatever its size.

#ifndef CUT_H  // the host includes it twice
#define CUT_H

// What fills a region is its content: a node that divides it further, or a leaf. A leaf has a label, and
// above that the number of its part of the voxel: 0 for the label at the centre, and from 1 for the others.
#define CONTENT_NODE 0x80000000U
#define CONTENT_PART_SHIFT 24
#define CONTENT_LABEL 0xffffffU

// Two parallel planes, where normal . x is `low` and `high`, make three zones. If they are the same there is
// nothing between them. Flat surfaces are those planes themselves. Any others lie well between them, in a
// tree of nodes, so the outer zones are always leaves.
typedef struct __attribute__((aligned(16))) {
    float normal[3];  // of unit length
    float low, high;
    unsigned int below, between, above;
} Cut;

// A plane, sphere or cylinder. Its inside is where sum(square x^2) - (axis . x)^2 + slope . x + level is
// not above 0.
typedef struct __attribute__((aligned(16))) {
    float square[3], level;
    float axis[3];
    unsigned int inside;
    float slope[3];
    unsigned int outside;
} CutNode;

#endif
