// A row for each key, in the order of a dump. A row that is `bound_to` a member of Scene needs no other code
// to be read and dumped; the rest have readers of their own. After a change, renew the schema with
// `mcsim --schema > docs/input.schema.json`.

#include "input/options.hpp"

#include "input/options/forms.hpp"
#include "input/optode_units.hpp"
#include "input/session.hpp"
#include "input/volume/voxel_formats.hpp"

namespace mcsim {
namespace table {
namespace {

using enum Option::Trait;
using enum FlagHeading;

// clang-format off
constexpr std::array root_keys{
    Option{"Session", object("Session"), "How to run, and what to write"},
    Option{"Forward", object("Forward"), "The time gates", may_be_blank},
    Option{"Domain", object("Domain"), "The media and the grid", required},
    Option{"Optode", object("Optode"), "Sources and detectors", required},
    Option{"Shapes", either(list_of(shape), jdata), "The volume"}.in_cfg("vol", CfgUse::converted),
};

constexpr std::array session_keys{
    Option{"ID", text, "The stem of output names", may_be_blank}
        .with_flag(output, "-s,--session", "NAME").in_cfg("session"),
    Option{"Photons", whole(0), "Photons to launch, as in 1e7"}
        .with_flag(physics, "-n,--photon", "COUNT").in_cfg("nphoton"),
    Option{"RNGSeed", integer, "Above 0: repeatable"}.in_cfg("seed", CfgUse::converted),
    Option{"DoMismatch", toggle, "Reflect and refract where n changes", always_dumped}
        .bound_to<&Scene::boundaries, &Boundaries::fresnel>()
        .with_flag(physics, "-b,--reflect", "[0|1]").in_cfg("isreflect"),
    Option{"DoSaveVolume", toggle, "Write the volume", always_dumped}
        .bound_to<&Scene::recording, &Recording::volume>()
        .with_flag(output, "-S,--save2pt", "[0|1]").in_cfg("issave2pt"),
    Option{"DoNormalize", level(2), "Normalise, in MCX's formats: 0, 1 or 2", always_dumped}
        .bound_to<&Scene::output, &Output::normalise>()
        .with_flag(output, "-U,--normalize", "[0|1|2]").in_cfg("isnormalized"),
    Option{"DoPartialPath", level(3), "Detect; 3 also stops at MaxDetPhoton (-H)"}
        .by_default("1").with_flag(detection, "-d,--savedet", "[0|1|3]").in_cfg("issavedet"),
    Option{"DoSaveRef", toggle, "Put escaping light in zero voxels, in MCX's formats", always_dumped}
        .bound_to<&Scene::output, &Output::reflectance>()
        .with_flag(output, "-X,--saveref", "[0|1]").in_cfg("issaveref"),
    Option{"DoSaveExit", toggle, "Add columns X and V"}
        .by_default("0").with_flag(detection, "-x,--saveexit", "[0|1]").in_cfg("issaveexit"),
    Option{"DoSaveSeed", toggle, "Keep seeds, for a replay with -E FILE", always_dumped}
        .bound_to<&Scene::output, &Output::seeds>()
        .with_flag(detection, "-q,--saveseed", "[0|1]").in_cfg("issaveseed"),
    Option{"DoAutoThread", toggle, "Ignored", never_read},
    Option{"DoDCS", toggle, "Add column M"}
        .by_default("0").with_flag(detection, "-m,--momentum", "[0|1]").in_cfg("ismomentum"),
    Option{"DoSpecular", toggle, "Reflect and refract where light first enters", always_dumped}
        .bound_to<&Scene::boundaries, &Boundaries::specular>()
        .with_flag(physics, "-V,--specular", "[0|1]").in_cfg("isspecular"),
    Option{"DebugFlag", letters_or_bits, "M trajectories, T those alone, P progress bar", may_be_blank}
        .by_default("0").with_flag(output, "-D,--debug", "LETTERS").in_cfg("debuglevel"),
    Option{"SaveDataMask", letters_or_bits, "Columns: D detector, S scatterings, P paths, M momentum, "
           "X position, V direction, W launch weight, I Stokes vector", may_be_blank}
        .by_default(R"("dp")").with_flag(detection, "-w,--savedetflag", "LETTERS").in_cfg("savedetflag"),
    // Under the name mcx the program has another default.
    Option{"OutputFormat", choice(format_keywords), "File format", always_dumped | may_be_blank}
        .bound_to<&Scene::output, &Output::format>()
        .by_default("null").with_flag(output, "-F,--outputformat", "FORMAT"),
    Option{"OutputType", text, "X fluence rate, F fluence, E energy, L length, J Jacobian; also P M R S T B, "
           "and the adjoint A D U V W Q",
           may_be_blank}
        .by_default(R"("x")").with_flag(output, "-O,--outputtype", "LETTER")
        .in_cfg("outputtype", CfgUse::converted, R"("flux")"),
    Option{"BCFlags", face_pattern, "Faces -x -y -z +x +y +z: _ r a m c; then six 0/1 to detect", may_be_blank}
        .by_default(R"("______")").with_flag(physics, "-B,--bc", "LETTERS").in_cfg("bc"),
    Option{"MaxDetPhoton", whole(0, limits::photons), "The most records to keep"}
        .bound_to<&Scene::recording, &Recording::max_records>()
        .with_flag(detection, "-H,--maxdetphoton", "COUNT").in_cfg("maxdetphoton"),
    Option{"MinEnergy", not_negative, "Play roulette below this weight", validated}
        .bound_to<&Scene::roulette_weight>().with_flag(physics, "-e,--minenergy", "WEIGHT").in_cfg("minenergy"),
    Option{"Guide", either(text, toggle), "Steer photons to detectors, detectors:1,3, curves, rings, camera, probes, volume, "
           "label:2 or box:X0,Y0,Z0,X1,Y1,Z1; or off", may_be_blank}
        .by_default(R"("off")").with_flag(physics, "--guide", "[GOAL]").in_cfg("guide"),
    Option{"Tally", object("Tally"), "Tally less than every voxel", may_be_blank},
    Option{"Sensitivity", object("Sensitivity"), "The matrix that OutputType J gives with Optode.Channels", may_be_blank},
    Option{"DoSaveSourceVolumes", toggle, "With Optode.Channels, write each source's volume"}
        .bound_to<&Scene::recording, &Recording::source_volumes>(),
    Option{"DoSaveComplex", toggle, "With one Frequency, the complex fluence too"}
        .bound_to<&Scene::recording, &Recording::complex>(),
    Option{"DoMoments", toggle, "The variance of each detector's time of flight"}
        .bound_to<&Scene::recording, &Recording::moments>().in_cfg("ismoments"),
    Option{"DoseLevels", either(positive, positives), "Isodose lines, and each medium's volume above them; mW/cm^2 or mJ/cm^2",
           may_be_blank}.in_cfg("doselevels"),
    Option{"DoTrajStokes", toggle, "Trajectories of polarised light have their Stokes vectors"}
        .bound_to<&Scene::recording, &Recording::trajectory_stokes>()
        .with_flag(output, "--trajstokes", "[0|1]").in_cfg("istrajstokes"),
    Option{"RootPath", text, "The folder of the outputs", may_be_blank}.bound_to<&Scene::output, &Output::folder>(),
    Option{"DoSaveError", toggle, "Standard errors of the volume"}
        .bound_to<&Scene::recording, &Recording::errors>().in_cfg("issaveerror", CfgUse::value, "0"),
    Option{"CurveBins", whole(0, limits::curve_bins), "Bins of the detectors' time curves"}
        .bound_to<&Scene::recording, &Recording::curve_bins>().in_cfg("curvebins"),
    Option{"ZipType", either(choice(codec_names), codec_number), "Codec of JData outputs", may_be_blank}
        .by_default(R"("zlib")").with_flag(output, "-Z,--zip", "CODEC"),
    Option{"GScatter", whole(1, limits::photons), "Scatter isotropically after this many events"}
        .bound_to<&Scene::isotropic_after>().with_flag(physics, "--gscatter", "COUNT").in_cfg("gscatter"),
    Option{"VoidTime", toggle, "Time the flight from the source to the tissue"}
        .bound_to<&Scene::timed_void>().with_flag(physics, "--voidtime", "[0|1]").in_cfg("voidtime"),
    Option{"MaxVoidStep", not_negative, "The longest flight to the tissue, in voxels", validated}
        .bound_to<&Scene::max_void_path>().with_flag(physics, "--maxvoidstep", "VOXELS").in_cfg("maxvoidstep"),
    Option{"MaxJumpDebug", whole(1, UINT32_MAX), "The most trajectory points to keep", unset_at_zero}
        .bound_to<&Scene::recording, &Recording::max_trajectory_points>()
        .with_flag(output, "--maxjumpdebug", "COUNT").in_cfg("maxjumpdebug"),
    Option{"ReplayDetector", whole(-1, limits::detectors), "Sensitivities: 0 summed, -1 apart, or only this detector"}
        .bound_to<&Scene::recording, &Recording::sensitivity_detector>()
        .with_flag(detection, "-Y,--replaydet", "N").in_cfg("replaydet"),
    Option{"Replay", jdata, "The seeds of photons to run again"},
};

constexpr std::array tally_keys{
    Option{"Box", six_numbers, "Two corners, X0 Y0 Z0 X1 Y1 Z1; voxels count from 0", may_be_blank}.in_cfg("tallybox"),
    Option{"Bin", either(whole(1), three_counts), "Voxels in a bin, along every axis or each", may_be_blank}
        .in_cfg("tallybin"),
    Option{"RingWidth", positive, "Bins are rings of this width about the beam, mm", may_be_blank}
        .in_cfg("tallyringwidth"),
    Option{"Unit", choice(unit_names), "Of Box", may_be_blank}.by_default(R"("voxel")").in_cfg("tallyunit"),
};

constexpr std::array sensitivity_keys{
    Option{"Method", choice(map_method_names), "Products of two fluences, or exact but noisier", may_be_blank}
        .by_default(R"("auto")").in_cfg("sensmethod"),
    Option{"Labels", either(count, counts), "Only these media", may_be_blank}.in_cfg("senslabels"),
    Option{"Cut", number_from(0, 0.1), "The most of a row's sum that is left out"}.by_default("0.001").in_cfg("senscut"),
    Option{"Mus", toggle, "The matrix of mus too"}.by_default("0").in_cfg("sensmus"),
    Option{"Vertices", either(vertex_rows, file_or_jdata), "Columns are the nearest of these points: N x 3, or a .npy file",
           may_be_blank}.in_cfg("sensvertices", CfgUse::rows),
    Option{"Unit", choice(unit_names), "Of Vertices", may_be_blank}.by_default(R"("mm")").in_cfg("sensunit"),
};

constexpr std::array forward_keys{
    Option{"T0", number, "Start of the window, s"}.by_default("0").in_cfg("tstart"),
    Option{"T1", number, "End of the window, s", required}.required_in_cfg("tend"),
    Option{"Dt", positive, "Width of a gate, s", required}.required_in_cfg("tstep"),
    Option{"N0", anything, "Ignored", never_read},
};

constexpr std::array domain_keys{
    Option{"MediaFormat", either(choice(voxel_format_names), integer), "What a voxel holds", may_be_blank}
        .by_default(R"("byte")").with_flag(input, "-K,--mediabyte", "FORMAT"),
    Option{"LengthUnit", positive, "The edge of a voxel, mm"}
        .by_default("1").with_flag(input, "-u,--unitinmm", "MM").in_cfg("unitinmm"),
    Option{"Media", list_of(medium, 1), "Row L is label L; row 0 is the outside", required}
        .required_in_cfg("prop", CfgUse::rows),
    Option{"Dim", three_numbers, "Voxels along x, y, z", may_be_blank | unset_at_zero},
    Option{"OriginType", level(1), "1: the volume's corner is (0,0,0), not (1,1,1)"}
        .by_default("0").with_flag(input, "-z,--srcfrom0", "[0|1]").in_cfg("issrcfrom0"),
    Option{"InverseCDF", numbers, "Phase function: rising cosines", may_be_blank}.in_cfg("invcdf"),
    Option{"Wavelengths", either(number, wavelengths), "A sweep, nm", may_be_blank}.in_cfg("wavelengths"),
    Option{"Frame", list_of(four_numbers, 3, 4), "Affine from voxel indices to their centres in mm", may_be_blank},
    Option{"VolumeFile", text, "Raw, .json, NIfTI, .h5, .mat or .npy file", may_be_blank},
    Option{"Dataset", text, "The dataset or variable in an .h5 or .mat VolumeFile", may_be_blank},
    Option{"Step", list_of(number_or_numbers, 3, 3), "A voxel's edges, mm; any may be a list, for each slice",
           may_be_blank | unset_at_zero}.by_default("[1, 1, 1]").in_cfg("steps"),
    Option{"Surfaces", choice(surface_names), "Media meet at the faces of voxels, or at smooth, true surfaces", may_be_blank}
        .bound_to<&Scene::surfaces>().with_flag(physics, "--surfaces", "voxels|smooth").in_cfg("surfaces"),
    Option{"Paint", list_of(shape), "Shapes to paint over the volume, as -P does", may_be_blank},
    Option{"MieScatter", either(object("Spheres"), spheres_or_rows), "Polarised light: the spheres of each label from 1",
           may_be_blank}.in_cfg("polprop", CfgUse::rows),
    Option{"Concentration", file_or_jdata, "A volume that multiplies the mua of fluorophores", may_be_blank}
        .in_cfg("concentration", CfgUse::converted),
    Option{"CacheBoxP0", anything, "Ignored", never_read},
    Option{"CacheBoxP1", anything, "Ignored", never_read},
    Option{"VoxelSize", anything, "Ignored", never_read},
};

constexpr Option name_key{"Name", text, "Shown in outputs", may_be_blank};
constexpr std::array medium_keys{
    Option{"mua", either(not_negative, coefficient_sweep), "Absorption, 1/mm", required},
    Option{"mus", either(not_negative, coefficient_sweep), "Scattering, 1/mm"},
    Option{"g", either(cosine, cosine_sweep), "Mean scattering cosine"},
    Option{"n", either(positive, index_sweep), "Refractive index", required},
    Option{"musp", either(not_negative, coefficient_sweep), "Reduced scattering, 1/mm, in place of mus"},
    Option{"Db", not_negative, "Flow, for Optode.Correlation: the scatterers' diffusion coefficient, mm^2/s"},
    Option{"Phase", object("Phase"), "Its own phase function, in place of g"},
    Option{"Fluorophore", object("Fluorophore"), "A dye in it"},
    name_key,
};

constexpr std::array phase_keys{
    Option{"Radius", positive, "Of spheres, micrometres"},
    Option{"Index", either(positive, index_sweep), "Of those spheres"},
    Option{"g1", cosine, "Of the first of two Henyey-Greenstein terms"},
    Option{"g2", cosine, "Of the second"},
    Option{"Share", number_from(0, 1), "Of the first"},
    Option{"Degrees", list_of(number, 2), "A table's angles, from 0 to 180"},
    Option{"Value", numbers, "The light in a unit of solid angle at each, in any unit"},
    Option{"File", text, "That table as two columns of text"},
};

constexpr std::array fluorophore_keys{
    Option{"mua", either(not_negative, coefficient_sweep), "Its absorption, which adds to the medium's, 1/mm", required},
    Option{"Yield", either(not_negative, coefficient_sweep), "Photons emitted at each wavelength for each one absorbed", required},
    Option{"Lifetime", not_negative, "s"}.by_default("0"),
};

constexpr std::array suspension_keys{
    Option{"mua", either(not_negative, coefficient_sweep), "Absorption, 1/mm", required},
    Option{"radius", not_negative, "Of the spheres, micrometres", required},
    Option{"rho", not_negative, "Spheres in a cubic micrometre; a mus in Media wins over it", required},
    Option{"nsph", either(not_negative, coefficient_sweep), "Their refractive index", required},
    Option{"nmed", either(positive, index_sweep), "That of the medium around them", required},
};
constexpr std::array spectrum_keys{
    Option{"nm", list_of(number, 2), "A table's wavelengths"},
    Option{"Value", number_or_numbers, "A table's values, or a power law's value at At"},
    Option{"At", number, "A power law's reference wavelength, nm"},
    Option{"Exponent", number, "Value x (wavelength / At) ^ -Exponent"},
    Option{"File", text, "A table as two columns of text: nm and value"},
    Option{"Scale", number, "Multiplies the values, as 0.1 does those in 1/cm"}.by_default("1"),
    Option{"Blood", number_from(0, 1), "For mua: whole blood's share of the volume"},
    Option{"SO2", number_from(0, 1), "Its oxygen saturation"},
    Option{"Hemoglobin", number_from(30, 400), "In that blood, g/l"}.by_default("150"),
    Option{"Water", number_from(0, 1), "Its share of the volume"},
    Option{"Fat", number_from(0, 1), "Its share of the volume"},
    Option{"Melanin", number_from(0, 1), "Melanosomes' share of the volume"},
    Option{"Rest", not_negative, "The absorption of all else, 1/mm"},
};
constexpr std::array wavelength_keys{
    Option{"From", number, "nm", required},
    Option{"To", number, "nm", required},
    Option{"Count", whole(2, limits::wavelengths), "Evenly spaced, both ends included", required},
};

constexpr Option unit_key =
    Option{"Unit", choice(unit_names), "Unit of positions and lengths; mm are in the volume's frame", may_be_blank}
        .by_default(R"("voxel")");
constexpr std::array optode_keys{
    Option{"Source", object("Source"), "The light"},
    Option{"Detector", either(object("Detector"), detectors), "Numbered from 1", may_be_blank}
        .in_cfg("detpos", CfgUse::rows),
    Option{"DetectorDir", either(direction, direction_rows), "Each detector's Dir, as a table", may_be_blank}
        .in_cfg("detdir", CfgUse::rows),
    Option{"Probe", either(text, probe), "A SNIRF file, in place of the optodes' positions", may_be_blank}.in_cfg("probe"),
    Option{"Channels", either(object("Channels"), channel_lists), "The pairs [source, detector] to compute, from 1",
           may_be_blank}.in_cfg("channels"),
    Option{"Response", object("Response"), "The instrument's, with which time curves are convolved", may_be_blank},
    Option{"Correlation", object("Correlation"), "The field correlation g1 at each detector", may_be_blank},
    Option{"Rings", object("Rings"), "Reflectance against distance from the source's axis", may_be_blank},
    Option{"Camera", object("Camera"), "An image of the light that leaves the tissue", may_be_blank}.in_cfg("camera"),
    Option{"IsotropicProbes", either(object("IsotropicProbe"), isotropic_probes), "Points at which the fluence is read",
           may_be_blank}.in_cfg("isoprobes", CfgUse::rows),
    unit_key.in_cfg("optodeunit"),
};

constexpr std::array source_keys{
    Option{"Type", either(source_type, source_types), "Kind of source; or one for each", may_be_blank}
        .by_default(R"("pencil")").in_cfg("srctype"),
    Option{"Pos", either(three_or_four_numbers, position_rows), "Position and launch weight; a row for each source"}
        .required_in_cfg("srcpos"),
    Option{"Weight", number, "Launch weight of the first source"}.by_default("1"),
    Option{"Dir", either(direction, direction_rows), "Direction and focal length", may_be_blank}
        .required_in_cfg("srcdir"),
    Option{"Param1", either(number, parameter_lists), "Depends on Type", may_be_blank}
        .by_default("[0, 0, 0, 0]").in_cfg("srcparam1"),
    Option{"Param2", either(number, parameter_lists), "Depends on Type", may_be_blank}
        .by_default("[0, 0, 0, 0]").in_cfg("srcparam2"),
    Option{"End", either(three_numbers, vertex_rows), "A diffuser's other end", may_be_blank}.in_cfg("srcend"),
    Option{"Label", either(label, labels), "The tissue that glows; a list gives a source for each", may_be_blank}
        .in_cfg("srclabel"),
    Option{"Brightness", file_or_jdata, "A volume that says how much each voxel glows", may_be_blank}
        .in_cfg("brightness", CfgUse::converted),
    Option{"SrcNum", whole(1, limits::patterns), "Patterns that share photons", unset_at_zero}
        .by_default("1").in_cfg("srcnum"),
    Option{"NA", number_or_numbers, "Numerical aperture"},
    Option{"Name", either(text, texts), "Shown in outputs", may_be_blank},
    Option{"ID", whole(-2, limits::sources), "0: sources summed; -1: apart; -2: detectors shine too; or only this one",
           may_be_blank}
        .bound_to<&Scene::light, &Light::selection>().with_flag(physics, "--srcid", "N").in_cfg("srcid"),
    Option{"AngleInverseCDF", numbers, "Rising launch angles over pi", may_be_blank}.in_cfg("angleinvcdf"),
    Option{"Frequency", number_or_numbers, "Modulation, Hz", may_be_blank}
        .by_default("0").in_cfg("omega", CfgUse::converted),
    Option{"Power", either(not_negative, positives), "mW; or each source's own"}.by_default("0").in_cfg("srcpower"),
    Option{"PulseEnergy", either(not_negative, positives), "mJ; or each source's own"}.by_default("0").in_cfg("srcenergy"),
    Option{"Exposure", either(positive, positives), "For how long the Power is on, s; or each source's own"}
        .in_cfg("exposure"),
    Option{"Pattern", object("Pattern"), "The pixels of a pattern source", may_be_blank}
        .in_cfg("srcpattern", CfgUse::converted),
    Option{"Snap", either(toggle, toggles), "Move to the nearest surface and face inward"}.by_default("0"),
    unit_key,
    Option{"WaveLength", number, "In vacuum, nm; with a Fluorophore, the exciting one", may_be_blank}.by_default("0").in_cfg("lambda"),
    Option{"IQUV", numbers, "The Stokes vector of polarised light", may_be_blank}.by_default("[1, 0, 0, 0]").in_cfg("srciquv"),
};
constexpr std::array pattern_keys{
    Option{"Nx", whole(1), "Cells", unset_at_zero},
    Option{"Ny", whole(1), "Cells", unset_at_zero},
    Option{"Nz", whole(1), "Cells", unset_at_zero},
    Option{"Data", either(number, pattern_values), "Values, a float32 file or a JData array"},
};

constexpr Option aperture_key{"NA", not_negative, "Numerical aperture"};
constexpr std::array detector_keys{
    Option{"Pos", three_numbers, "Centre", required},
    Option{"R", positive, "Radius; for a rectangle, its reach from its plane"},
    Option{"InnerR", not_negative, "The radius of an annulus's hole"},
    Option{"Dir", direction, "Where it looks, into the tissue", may_be_blank},
    name_key,
    unit_key,
    Option{"Snap", toggle, "Move to the nearest surface and face inward"},
    aperture_key,
    Option{"Size", two_numbers, "A rectangle's width and height, across Dir"},
    Option{"Edges", list_of(three_numbers, 2, 2), "A rectangle's two edges"},
};
constexpr std::array camera_keys{
    Option{"Dir", three_numbers, "Where it looks, towards the tissue", required},
    Option{"NA", positive, "Numerical aperture", required},
    Option{"Pos", three_numbers, "A point behind the middle of the image; by default the volume's centre"},
    Option{"Up", three_numbers, "Towards the top of the image"},
    Option{"Size", either(positive, two_positives), "The width and height in view; by default the whole volume's"},
    Option{"Pixels", either(pixel_count, two_pixel_counts), "Columns and rows"},
    unit_key,
};

constexpr std::array isotropic_probe_keys{
    Option{"Pos", three_numbers, "Centre", required},
    Option{"R", positive, "Radius; by default half a voxel"},
    name_key,
    unit_key,
};

constexpr std::array probe_keys{
    Option{"File", text, "A SNIRF file with positions in three dimensions", required},
    Option{"R", positive, "The detectors' radius, mm"}.by_default("1.5"),
    aperture_key,
    Option{"Frame", list_of(four_numbers, 3, 4), "Affine from its positions, in mm, to the volume's frame", may_be_blank},
};
constexpr std::array channel_keys{
    Option{"MaxDistance", positive, "All pairs up to so far apart, mm", required}.in_cfg("maxdistance"),
    Option{"MinDistance", not_negative, "And at least so far, mm"}.by_default("0").in_cfg("mindistance"),
};
constexpr std::array response_keys{
    Option{"FWHM", positive, "The width of a Gaussian, s"}.in_cfg("irfwidth"),
    Option{"Time", numbers, "A table's rising times, s", may_be_blank}.in_cfg("irftime"),
    Option{"Value", numbers, "Its values, in any unit", may_be_blank}.in_cfg("irf"),
};
constexpr std::array correlation_keys{
    Option{"Delays", number_or_numbers, "s", required}.in_cfg("delays"),
    Option{"Db", number_or_numbers, "In place of the media's: one for all, or one for each label from 1", may_be_blank}
        .in_cfg("db"),
};
constexpr std::array ring_keys{
    Option{"Count", whole(1, limits::rings), "Rings about the source's axis", required},
    Option{"Width", positive, "Width of each", required},
    unit_key,
    aperture_key,
};

constexpr std::array jdata_keys{
    Option{"_ArrayType_", choice(element_names), "Type of the elements"},
    Option{"_ArraySize_", number_or_numbers, "Dimensions"},
    Option{"_ArrayOrder_", choice(array_order_names), "c: the first index runs fastest"},
    Option{"_ArrayData_", list_of(anything), "The elements as a flat list"},
    Option{"_ArrayZipType_", choice(codec_names), "Codec"},
    Option{"_ArrayZipSize_", anything, "Element count; not needed"},
    Option{"_ArrayZipData_", text, "Base64 of the compressed bytes"},
    Option{"_ArrayZipEndian_", choice(endian_names), "Byte order before compression"},
    Option{"_ArrayShuffle_", whole(0), "Spacing of a byte shuffle before compression"},
    Option{"_ArrayRef_", text, "An array passed by a calling program"},
};

constexpr std::array shape_keys{
    Option{"Name", anything, "A remark"},
    Option{"Origin", three_numbers, "Origin of later Box, Subgrid and Cylinder entries"},
    Option{"Grid", object("Grid")}, Option{"Sphere", object("Sphere")}, Option{"Box", object("Box")},
    Option{"Subgrid", object("Subgrid")}, Option{"Cylinder", object("Cylinder")},
    Option{"XLayers", layers, "First and last index, from 1, and the label"},
    Option{"YLayers", layers, "First and last index, from 1, and the label"},
    Option{"ZLayers", layers, "First and last index, from 1, and the label"},
    Option{"XSlabs", object("Slabs")}, Option{"YSlabs", object("Slabs")}, Option{"ZSlabs", object("Slabs")},
    Option{"UpperSpace", object("UpperSpace")}, Option{"Mesh", object("Mesh")},
    Option{"Unit", choice(unit_names), "Of this entry and the later ones, but for Grid, Subgrid and Mesh"},
};
constexpr Option tag_key{"Tag", whole(0), "Label to paint"};
constexpr Option radius_key{"R", not_negative, "Radius", required};
constexpr std::array grid_keys{tag_key, Option{"Size", three_numbers, "Voxels along x, y, z", required}};
constexpr std::array mesh_keys{
    tag_key, Option{"File", text, "A closed surface, as an STL file"},
    Option{"Data", jdata, "Its triangles in place of File: [triangle, corner, xyz]"},
    Option{"Scale", positive, "Multiplies its coordinates"}.by_default("1"),
    Option{"Shift", three_numbers, "Is then added to them"}, unit_key.by_default(R"("mm")")};
constexpr std::array sphere_keys{tag_key, unit_key, Option{"O", three_numbers, "Centre", required}, radius_key};
constexpr std::array box_keys{tag_key, unit_key, Option{"O", three_numbers, "Lowest corner", required},
                              Option{"Size", three_numbers, "Edges", required}};
constexpr std::array subgrid_keys{tag_key, Option{"O", three_numbers, "First voxel, from 1", required},
                                  Option{"Size", three_numbers, "One less than its voxels", required}};
constexpr std::array cylinder_keys{tag_key, unit_key, Option{"C0", three_numbers, "One end", required},
                                   Option{"C1", three_numbers, "The other end", required}, radius_key};
constexpr std::array slab_keys{
    tag_key, unit_key, Option{"Bound", either(two_numbers, bound_rows), "First and last index, from 1", required}};
constexpr std::array upper_space_keys{tag_key, unit_key, Option{"Coef", four_numbers, "A x + B y + C z > D", required},
                                      Option{"Equ", text, "A remark"}};

constexpr std::array sections{
    Section{"", root_keys, ""},
    Section{"Session", session_keys, "Session"},
    Section{"Tally", tally_keys, "Session.Tally"},
    Section{"Sensitivity", sensitivity_keys, "Session.Sensitivity"},
    Section{"Forward", forward_keys, "Forward"},
    Section{"Domain", domain_keys, "Domain"},
    Section{.name = "Media", .options = medium_keys,
            .schema_keywords = R"("oneOf": [{"required": ["mus"]}, {"required": ["musp"]}],
                                  "anyOf": [{"required": ["g"]}, {"required": ["Phase"]}])"},
    Section{"Phase", phase_keys}, Section{"Fluorophore", fluorophore_keys}, Section{"Spheres", suspension_keys},
    Section{"Spectrum", spectrum_keys}, Section{"Wavelengths", wavelength_keys},
    Section{.name = "Optode", .options = optode_keys, .place = "Optode",
            .schema_keywords = R"("anyOf": [{"required": ["Source"]}, {"required": ["Probe"]}])"},
    Section{"Probe", probe_keys}, Section{"Channels", channel_keys, "Optode.Channels"},
    Section{"Response", response_keys, "Optode.Response"}, Section{"Correlation", correlation_keys, "Optode.Correlation"},
    Section{.name = "Source", .options = source_keys, .place = "Optode.Source",
            .schema_keywords = R"("anyOf": [{"required": ["Pos"]}, {"required": ["Label"]}, {"required": ["Brightness"]}])"},
    Section{"Camera", camera_keys}, Section{"IsotropicProbe", isotropic_probe_keys},
    Section{.name = "Pattern", .options = pattern_keys, .shared_options = jdata_keys},
    Section{"Detector", detector_keys}, Section{"Rings", ring_keys}, Section{"JData", jdata_keys},
    Section{.name = "Shapes", .options = shape_keys, .schema_keywords = R"("additionalProperties": false)"},
    Section{"Grid", grid_keys}, Section{"Sphere", sphere_keys}, Section{"Box", box_keys},
    Section{"Subgrid", subgrid_keys}, Section{"Cylinder", cylinder_keys}, Section{"Slabs", slab_keys},
    Section{"UpperSpace", upper_space_keys}, Section{"Mesh", mesh_keys},
};
// clang-format on

}  // namespace
}  // namespace table

std::span<const Section> input_sections() {
    return table::sections;
}

}  // namespace mcsim
