#include "input/snirf.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/errors.hpp"
#include "base/hdf5.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "input/json/words.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

using hdf5::check;
using hdf5::Handle;

/// One measurement's group, /nirs.
class NirsGroup {
public:
    explicit NirsGroup(hid_t file)
        : file_(file), root_(has_link("/nirs") || !has_link("/nirs1") ? "/nirs" : "/nirs1") {
        if (!has_link(root_)) {
            throw InputError("it has no group /nirs, so it is no SNIRF file");
        }
    }

    bool has(const std::string& path) const {
        std::string so_far = root_;
        return std::ranges::all_of(split(path, '/'),
                                   [&](const std::string& name) { return has_link(so_far += "/" + name); });
    }

    [[noreturn]] void refuse(const std::string& path, const std::string& cause) const {
        throw InputError(concat(root_, "/", path, " ", cause));
    }

    std::vector<std::size_t> shape(const std::string& path) const { return hdf5::shape_of(open(path)); }

    std::vector<double> numbers(const std::string& path) const {
        const Handle data = open(path);
        const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(data)));
        if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
            refuse(path, "must hold numbers");
        }
        std::vector<double> values(count_of(data));
        if (!values.empty()) {
            check(H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
        }
        if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
            refuse(path, "holds a number that is not finite");
        }
        return values;
    }

    std::vector<std::string> texts(const std::string& path) const { return hdf5::read_texts(open(path)); }

    /// The members of a group that are called `stem` and a number, by that number.
    std::vector<std::string> numbered(const std::string& group, const std::string& stem) const {
        std::map<std::int64_t, std::string> found;
        for (const std::string& name :
             hdf5::member_names(Handle(H5Gopen2(file_, (root_ + "/" + group).c_str(), H5P_DEFAULT)))) {
            if (const auto number = name == stem             ? 0
                                    : name.starts_with(stem) ? parse_integer(name.substr(stem.size()))
                                                             : std::nullopt) {
                found[*number] = group + name + "/";
            }
        }
        std::vector<std::string> paths;
        std::ranges::transform(found, std::back_inserter(paths), [](const auto& one) { return one.second; });
        return paths;
    }

private:
    bool has_link(const std::string& path) const {
        return check(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) > 0;
    }

    static std::size_t count_of(hid_t data) {
        return check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(data))));
    }

    Handle open(const std::string& path) const {
        if (!has(path)) {
            refuse(path, "is missing");
        }
        Handle data(H5Dopen2(file_, (root_ + "/" + path).c_str(), H5P_DEFAULT));
        if (count_of(data) > 16 * std::size_t{limits::channels}) {
            refuse(path, concat("has ", count_of(data), " values, which is more than any probe has"));
        }
        return data;
    }

    hid_t file_;
    std::string root_;
};

double unit_in_mm(const NirsGroup& nirs) {
    const std::string path = "metaDataTags/LengthUnit";
    const std::vector<std::string> texts = nirs.texts(path);
    std::string unit = texts.size() == 1 ? lower_case(texts[0]) : "";
    std::erase(unit, ' ');
    for (const auto& [name, mm] : {std::pair("m", 1000.0),
                                   {"dm", 100},
                                   {"cm", 10},
                                   {"mm", 1},
                                   {"um", 1e-3},
                                   {"\u00b5m", 1e-3},
                                   {"\u03bcm", 1e-3}}) {
        if (unit == name) {
            return mm;
        }
    }
    nirs.refuse(path, concat("is ", in_quotes(unit), ", but must be m, cm, mm or um"));
}

/// Some writers for MATLAB store a table the other way round.
std::vector<Vec3> positions_of(const NirsGroup& nirs, const std::string& optode, double unit) {
    const std::string path = "probe/" + optode + "Pos3D";
    const std::vector<double> values = nirs.has(path) ? nirs.numbers(path) : std::vector<double>();
    if (std::ranges::all_of(values, [](double value) { return value == 0; }) &&
        (nirs.has("probe/" + optode + "Pos2D") || nirs.has("probe/" + optode + "Pos"))) {
        nirs.refuse(path,
                    "is missing or empty: the file has only a flat layout, which does not say where the "
                    "optodes are on the body. Add their digitised or registered positions");
    }
    const std::vector<std::size_t> shape = nirs.shape(path);
    const bool by_columns = shape.size() == 2 && shape[0] == 3 && shape[1] != 3;
    if (values.empty() || shape.size() > 2 || (!by_columns && (shape.empty() || shape.back() != 3))) {
        nirs.refuse(path, "must have a row of x, y and z for each " + optode);
    }
    std::vector<Vec3> positions(values.size() / 3);
    for (std::size_t i = 0; i < values.size(); ++i) {
        (by_columns ? positions[i % positions.size()][i / positions.size()] : positions[i / 3][i % 3]) =
            values[i] * unit;
    }
    return positions;
}

/// A source may have a name for each wavelength, and then the first serves. Bytes that are no UTF-8 are
/// replaced.
std::vector<std::string> names_of(const NirsGroup& nirs, const std::string& path, std::size_t count) {
    const std::vector<std::string> texts = nirs.has(path) ? nirs.texts(path) : std::vector<std::string>();
    std::vector<std::string> names;
    for (std::size_t i = 0; i < texts.size() && texts.size() % count == 0; i += texts.size() / count) {
        names.push_back(Json::parse(Json(texts[i]).dump(-1, ' ', false, Json::error_handler_t::replace)));
    }
    return names;
}

void add_channels(const NirsGroup& nirs, const std::string& list,
                  std::set<std::array<std::uint32_t, 2>>& seen, Probe& probe) {
    const auto indices = [&](const char* name, std::size_t count) {
        std::vector<double> values = nirs.numbers(list + name);
        for (const double value : values) {
            if (value < 1 || value > static_cast<double>(count) || value != std::floor(value)) {
                nirs.refuse(list + name,
                            concat("holds ", value, ", but the probe's are numbered from 1 to ", count));
            }
        }
        return values;
    };
    const std::vector sources = indices("sourceIndex", probe.sources.size());
    const std::vector detectors = indices("detectorIndex", probe.detectors.size());
    if (sources.size() != detectors.size() || sources.empty()) {
        nirs.refuse(list + "detectorIndex", "must have a number for each of sourceIndex");
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (const std::array pair{static_cast<std::uint32_t>(sources[i]),
                                  static_cast<std::uint32_t>(detectors[i])};
            seen.insert(pair).second) {
            probe.channels.push_back(pair);
        }
    }
}

}  // namespace

Probe read_snirf(const std::filesystem::path& file) try {
    const auto lock = hdf5::lock();
    const Handle root = hdf5::open_for_reading(file);
    const NirsGroup nirs(root);
    const double unit = unit_in_mm(nirs);
    Probe probe{.sources = positions_of(nirs, "source", unit),
                .detectors = positions_of(nirs, "detector", unit),
                .wavelengths = nirs.numbers("probe/wavelengths")};
    if (!std::ranges::all_of(probe.wavelengths, [](double nm) { return nm >= 10; })) {
        nirs.refuse("probe/wavelengths", "must be in nm");
    }
    probe.source_names = names_of(nirs, "probe/sourceLabels", probe.sources.size());
    probe.detector_names = names_of(nirs, "probe/detectorLabels", probe.detectors.size());
    std::set<std::array<std::uint32_t, 2>> seen;
    for (const std::string& block : nirs.numbered("", "data")) {
        for (const std::string& list : nirs.has(block + "measurementLists")
                                           ? std::vector{block + "measurementLists/"}
                                           : nirs.numbered(block, "measurementList")) {
            add_channels(nirs, list, seen, probe);
        }
    }
    return probe;
} catch (const hdf5::Error& error) {
    throw InputError(concat("it is damaged, or is no SNIRF file: ", error.what()));
}

}  // namespace mcsim
