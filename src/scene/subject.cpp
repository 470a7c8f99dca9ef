#include "scene/subject.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

constexpr std::array<std::string_view, 9> kind_names{"absorbed", "detectors", "curves", "rings", "camera",
                                                     "volume",   "label",     "box",    "probes"};

void require_subject(bool holds, const std::string& cause) {
    if (!holds) {
        throw InputError(cause);
    }
}

}  // namespace

Subject::Subject(const std::string& text) {
    const std::string usage =
        "give detectors, detectors:1,3, curves, curves:2, rings, camera, probes, volume, absorbed, label:2 "
        "or "
        "box:X0,Y0,Z0,X1,Y1,Z1";
    std::string plain = lower_case(text);
    std::erase(plain, ' ');
    const std::size_t colon = std::min(plain.find(':'), plain.size());
    const auto* name = std::ranges::find(kind_names, plain.substr(0, colon));
    require_subject(name != kind_names.end(), usage);
    kind = static_cast<Kind>(name - kind_names.begin());
    for (const std::string& part : split(plain.substr(std::min(colon + 1, plain.size())), ',')) {
        const auto [end, failure] =
            std::from_chars(part.data(), part.data() + part.size(), numbers.emplace_back());
        require_subject(failure == std::errc() && end == part.data() + part.size(), usage);
    }
    require_subject(is_of_receivers() || numbers.size() == (kind == Kind::box     ? 6
                                                            : kind == Kind::label ? 1
                                                                                  : 0),
                    usage);
}

bool Subject::has_known_kind(const std::string& text) {
    return std::ranges::count(kind_names, text.substr(0, text.find(':'))) > 0;
}

void Subject::require_in(const Scene& scene) const {
    const Volume& volume = *scene.volume;
    if (is_of_receivers()) {
        require_subject(scene.detects(), concat("the scene has no detector at work",
                                                scene.rings.count > 0 ? "; for its rings, give rings" : ""));
        require_subject(std::ranges::all_of(numbers,
                                            [&](std::uint64_t number) {
                                                return number >= 1 && number <= scene.detectors.size();
                                            }),
                        concat("detectors are numbered from 1 to ", scene.detectors.size()));
    }
    require_subject(kind != Kind::rings || scene.rings.count > 0, "the scene has no Optode.Rings");
    require_subject(kind != Kind::camera || scene.camera.pixels() > 0, "the scene has no Optode.Camera");
    require_subject(kind != Kind::probes || !scene.probes.empty(), "the scene has no Optode.IsotropicProbes");
    require_subject(kind != Kind::label ||
                        (numbers[0] > 0 && numbers[0] < scene.media.size() && volume.has_label(numbers[0])),
                    "no voxel of tissue has that label");
    require_subject(kind != Kind::box || !scene.bins,
                    "a box of voxels cannot be picked out of Session.Tally's bins; give volume or label:N");
    require_subject(
        kind != Kind::label || !scene.bins || std::ranges::count(scene.bins->cell_labels, numbers[0]) > 0,
        "that label is not within Session.Tally's box");
    for (std::size_t axis = 0; kind == Kind::box && axis < 3; ++axis) {
        require_subject(numbers[axis] < numbers[axis + 3] && numbers[axis + 3] <= volume.size[axis],
                        concat("give two corners in voxels, the lower first, within 0,0,0 to ",
                               volume.size[0], ",", volume.size[1], ",", volume.size[2]));
    }
    if (kind == Kind::box) {
        bool found = false;
        for (std::size_t voxel = volume.index(0, 0, numbers[2]);
             !found && voxel < volume.index(0, 0, numbers[5]); ++voxel) {
            found = has_voxel(volume, voxel);
        }
        require_subject(found, "there is no tissue in that box");
    }
}

std::string Subject::text() const {
    std::string text(kind_names.at(static_cast<std::size_t>(kind)));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        text += concat(i == 0 ? ":" : ",", numbers[i]);
    }
    return text;
}

bool Subject::has_receiver(std::size_t receiver) const {
    return is_of_receivers() && (numbers.empty() || std::ranges::count(numbers, receiver + 1) > 0);
}

std::vector<std::size_t> Subject::lit_receivers(const Scene& scene) const {
    std::vector<std::size_t> lit;
    for (std::size_t receiver = 0; receiver <= scene.detectors.size(); ++receiver) {
        if (has_receiver(receiver) &&
            (receiver < scene.detectors.size() ? touches_surface(scene, scene.detectors[receiver])
                                               : std::ranges::count(scene.boundaries.detecting, true) > 0)) {
            lit.push_back(receiver);
        }
    }
    return lit;
}

bool Subject::has_voxel(const Volume& volume, std::size_t voxel) const {
    const auto is_wanted = [&](std::uint32_t label) { return has_tissue(volume, voxel, label); };
    return is_wanted(volume.labels[voxel]) ||
           std::ranges::any_of(volume.parts_of(voxel), is_wanted, &Part::label);
}

bool Subject::has_tissue(const Volume& volume, std::size_t voxel, std::uint32_t label) const {
    if (kind == Kind::label) {
        return label == numbers[0];
    }
    bool inside = label != 0;
    for (std::size_t axis = 0; inside && kind == Kind::box && axis < 3; ++axis) {
        const auto at = static_cast<std::uint64_t>(volume.coordinates(voxel)[axis]);
        inside = at >= numbers[axis] && at < numbers[axis + 3];
    }
    return inside;
}

}  // namespace mcsim
