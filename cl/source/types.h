// The types of source: X(its name in an input, its constant in the kernel). The host's SourceType, the
// input's names and the schema follow from this list. Stored files depend on the order, so a new type goes
// last.
#define SOURCE_TYPES(X)                \
    X(pencil, SOURCE_PENCIL)           \
    X(isotropic, SOURCE_ISOTROPIC)     \
    X(cone, SOURCE_CONE)               \
    X(arcsine, SOURCE_ARCSINE)         \
    X(zgaussian, SOURCE_ZGAUSSIAN)     \
    X(gaussian, SOURCE_GAUSSIAN)       \
    X(hyperboloid, SOURCE_HYPERBOLOID) \
    X(disk, SOURCE_DISK)               \
    X(ring, SOURCE_RING)               \
    X(planar, SOURCE_PLANAR)           \
    X(pattern, SOURCE_PATTERN)         \
    X(pattern3d, SOURCE_PATTERN3D)     \
    X(fourier, SOURCE_FOURIER)         \
    X(fourierx, SOURCE_FOURIERX)       \
    X(fourierx2d, SOURCE_FOURIERX2D)   \
    X(pencilarray, SOURCE_PENCILARRAY) \
    X(line, SOURCE_LINE)               \
    X(slit, SOURCE_SLIT)               \
    X(diffuser, SOURCE_DIFFUSER)       \
    X(glow, SOURCE_GLOW)
