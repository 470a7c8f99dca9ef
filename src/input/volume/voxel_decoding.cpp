// decode_volume: from the numbers of each MediaFormat to labels and optical properties.

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "geometry/carve.hpp"
#include "input/files.hpp"
#include "input/json/jdata.hpp"
#include "input/volume/voxel_formats.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

using Place = std::array<std::size_t, 3>;

/// Calls `visit(offset in the stored array, index in the volume, place)`, a copy of it on each thread. With y
/// outermost, the cache holds a slice of both, whichever of x and z is stored fastest.
template <class Visit>
void for_each_voxel(const StoredVolume& stored, const Visit& visit) {
    constexpr std::size_t voxels_per_task = 1 << 20;
    parallel_for(
        stored.size[1], 1 + voxels_per_task / stored.size[0] / stored.size[2],
        [&](std::size_t begin, std::size_t end) {
            Visit own = visit;
            const auto [nx, ny, nz] = stored.size;
            const auto [along_x, along_y, along_z, unused] = stored.strides;
            for (std::size_t y = begin; y < end; ++y) {
                for (std::size_t z = 0; z < nz; ++z) {
                    for (std::size_t x = 0; x < nx; ++x) {
                        own(x * along_x + y * along_y + z * along_z, x + nx * (y + ny * z), Place{x, y, z});
                    }
                }
            }
        });
}

[[noreturn]] void refuse_voxel(const Place& place, const std::string& cause) {
    throw InputError(concat("voxel (", place[0], ", ", place[1], ", ", place[2], ") ", cause));
}

std::uint32_t whole_number(double value, double most, const Place& place) {
    if (!(value >= 0 && value <= most) || value != std::floor(value)) {
        refuse_voxel(place,
                     concat("holds ", value, " where a whole number from 0 to ", fixed(most, 0),
                            " belongs; if the volume holds optical properties, set Domain.MediaFormat"));
    }
    return static_cast<std::uint32_t>(value);
}

template <class T>
void copy_labels(const StoredVolume& stored, Volume& volume) {
    const char* bytes = stored.array.bytes().data();
    std::uint32_t* labels = volume.labels.data();
    // Labels that went through scaling or resampling are a little off, but never by a sizeable part of 1.
    [[maybe_unused]] const double tolerance = std::clamp(0.75 * stored.rounding, 1e-3, 0.25);
    for_each_voxel(stored, [=](std::size_t from, std::size_t to, [[maybe_unused]] const Place& place) {
        if constexpr (std::is_unsigned_v<T> && sizeof(T) <= sizeof(std::uint32_t)) {
            labels[to] = load<T>(bytes, from);
        } else {
            auto value = static_cast<double>(load<T>(bytes, from));
            if constexpr (std::is_floating_point_v<T>) {
                value = std::abs(value - std::rint(value)) <= tolerance ? std::rint(value) : value;
            }
            labels[to] = whole_number(value, limits::media - 1, place);
        }
    });
}

/// The bytes of one voxel as a whole number, however they are split into components.
template <class Word>
Word word_at(const StoredVolume& stored, std::size_t offset) {
    const std::size_t width = size_of(stored.array.element);
    std::array<char, sizeof(Word)> bytes{};
    for (std::size_t i = 0; i < stored.components; ++i) {
        stored.array.bytes().copy(&bytes[i * width], width, (offset + i * stored.strides[3]) * width);
    }
    return load<Word>(bytes.data(), 0);
}

void split_by_planes(const StoredVolume& stored, const Grid& grid, Volume& volume) {
    auto recipe = std::make_shared<Recipe>();
    recipe->split_voxels.resize(volume.voxels());
    for_each_voxel(stored, [&](std::size_t from, std::size_t to, const Place& /*place*/) {
        recipe->split_voxels[to] = word_at<std::uint64_t>(stored, from);
    });
    geometry::carve(volume, grid, {}, true, geometry::split_voxels(recipe->split_voxels));
    volume.recipe = std::move(recipe);
}

/// IEEE 754 binary16.
float from_half(std::uint32_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    const float infinite = fraction == 0 ? INFINITY : NAN;
    const float size = exponent == 0    ? std::ldexp(fraction, -24)
                       : exponent == 31 ? infinite
                                        : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

/// One voxel of any format. Label 0 is outside.
struct Voxel {
    std::uint32_t label = 0;
    std::array<double, 4> optics{};  ///< mua, mus, g, n
    LabelMix mix{};
};

/// Decodes the voxels of the formats that are more than a label.
class VoxelReader {
public:
    VoxelReader(const StoredVolume& stored, VoxelFormat format, const std::vector<Medium>& media,
                const Grid& grid)
        : stored_(stored), format_(format), media_(media), grid_(grid) {}

    Voxel read(std::size_t offset, const Place& place) {
        offset_ = offset;
        place_ = place;
        switch (format_) {
            case VoxelFormat::mixlabel:
                return mixed();
            case VoxelFormat::labelplus:
                return label_plus();
            case VoxelFormat::label_float:
                return {whole_number(part(0), limits::media - 1, place_),
                        {part(1), part(2), part(3), part(4)}};
            case VoxelFormat::muamus_half:
            case VoxelFormat::asgn_byte:
            case VoxelFormat::muamus_short:
                return word() == 0 ? Voxel{} : packed(word());
            default:
                return floats();
        }
    }

private:
    double part(std::size_t component) const {
        return stored_.array[offset_ + component * stored_.strides[3]];
    }

    std::uint32_t word() const { return word_at<std::uint32_t>(stored_, offset_); }

    /// A missing row reads as the default medium; validation reports the label.
    std::array<double, 4> row(std::size_t label) const {
        const Medium medium = label < media_.size() ? media_[label] : Medium{};
        return {medium.mua, medium.mus, medium.g, medium.n};
    }

    Voxel floats() const {
        Voxel voxel{1, first_};
        for (std::size_t i = 0; i < stored_.components; ++i) {
            voxel.optics[i] = part(i);
        }
        return std::isnan(voxel.optics[0]) || std::isnan(voxel.optics[1]) ? Voxel{} : voxel;
    }

    Voxel packed(std::uint32_t bits) const {
        Voxel voxel{1, first_};
        const auto blend = [&](int property, double share) {
            voxel.optics[property] += (second_[property] - first_[property]) * share;
        };
        if (format_ == VoxelFormat::muamus_half) {
            voxel.optics[0] = grid_.per_mm(from_half(bits & 0xffff));
            voxel.optics[1] = grid_.per_mm(from_half(bits >> 16));
        } else if (format_ == VoxelFormat::muamus_short) {
            blend(0, (bits & 0xffff) / 65535.0);
            blend(1, (bits >> 16) / 65535.0);
        } else if (bits >> 24 > 127) {
            refuse_voxel(place_, concat("has ", bits >> 24, " as its byte for n, which runs from 0 to 127"));
        } else {
            for (int property = 0; property < 4; ++property) {
                blend(property, (bits >> (8 * property) & 255) / (property == 3 ? 127.0 : 255.0));
            }
        }
        return voxel;
    }

    Voxel mixed() const {
        const bool apart = stored_.components == 3;
        const std::uint32_t label = whole_number(apart ? part(0) : word() & 255, 255, place_);
        const std::uint32_t other = whole_number(apart ? part(1) : word() >> 8 & 255, 255, place_);
        const std::uint32_t share = whole_number(apart ? part(2) : word() >> 16, 32767, place_);
        if (share == 0 || other == label) {
            return {label};
        }
        if (label == 0 || other == 0) {
            refuse_voxel(place_,
                         "mixes a medium with label 0, the outside; mix it with a clear medium instead");
        }
        return {label, {}, {static_cast<std::uint16_t>(other), static_cast<std::uint16_t>(share)}};
    }

    Voxel label_plus() const {
        const bool apart = stored_.components == 3;
        const std::uint32_t label = whole_number(apart ? part(2) : word() & 0x3fff, 0x3fff, place_);
        const std::uint32_t property = whole_number(apart ? part(1) : word() >> 14 & 3, 3, place_);
        Voxel voxel{label, row(label)};
        voxel.optics[property] =
            apart ? part(0) : from_half(word() >> 16) / (property < 2 ? grid_.spacing_mm : 1);
        return voxel;
    }

    const StoredVolume& stored_;
    VoxelFormat format_;
    const std::vector<Medium>& media_;
    Grid grid_;
    std::array<double, 4> first_ = row(1);
    std::array<double, 4> second_ = row(2);
    std::size_t offset_ = 0;
    Place place_{};
};

bool array_suits(const StoredVolume& stored, const VoxelLayout& layout) {
    const bool real = is_real(stored.array.element);
    if (is_label_format(layout.format) || is_real(layout.element)) {
        return stored.components == layout.components && (real || !is_real(layout.element));
    }
    const bool may_be_apart =
        layout.format == VoxelFormat::mixlabel || layout.format == VoxelFormat::labelplus;
    return (may_be_apart && stored.components == 3) ||
           (!real &&
            stored.components * size_of(stored.array.element) == layout.components * size_of(layout.element));
}

void check_fit(const StoredVolume& stored, const VoxelLayout& layout, std::size_t media) {
    const auto numbers = [](std::size_t count, Element element) {
        return concat(count, " ", element_names[static_cast<int>(element)]);
    };
    if (!array_suits(stored, layout)) {
        throw InputError(concat("a voxel here holds ", numbers(stored.components, stored.array.element),
                                ", but MediaFormat ", layout.name, " takes ",
                                numbers(layout.components, layout.element),
                                "; set Domain.MediaFormat to suit"));
    }
    const std::size_t last_row = layout.format >= VoxelFormat::asgn_byte      ? 2
                                 : layout.format >= VoxelFormat::muamus_float ? 1
                                                                              : 0;
    if (last_row > 0 && media <= last_row) {
        throw InputError(concat("MediaFormat ", layout.name, " takes properties from row ", last_row,
                                " of Domain.Media; add that row"));
    }
}

}  // namespace

Volume decode_volume(const StoredVolume& stored, VoxelFormat format, const std::vector<Medium>& media,
                     const Grid& grid) {
    check_fit(stored, layout_of(format), media.size());
    Volume volume{stored.size};
    grow(volume.labels, volume.voxels());
    if (is_label_format(format)) {
        with_element_type(stored.array.element,
                          [&](auto zero) { copy_labels<decltype(zero)>(stored, volume); });
        return volume;
    }
    if (format == VoxelFormat::svmc) {
        split_by_planes(stored, grid, volume);
        return volume;
    }
    if (grid.is_uneven() && (format == VoxelFormat::muamus_half ||
                             (format == VoxelFormat::labelplus && stored.components != 3))) {
        throw InputError(concat("MediaFormat ", layout_of(format).name,
                                " has coefficients for each voxel length, and these voxels are not cubes"));
    }
    require_memory(
        static_cast<double>(volume.voxels() * (sizeof(VoxelOptics) + 4) + stored.array.bytes().size()),
        "a volume with properties in each voxel");
    const bool mixed = format == VoxelFormat::mixlabel;
    volume.labelled = mixed || format == VoxelFormat::labelplus || format == VoxelFormat::label_float;
    grow(volume.mix, mixed ? volume.voxels() : 0);
    grow(volume.optics, mixed ? 0 : volume.voxels());
    for_each_voxel(stored, [&, reader = VoxelReader(stored, format, media, grid)](
                               std::size_t from, std::size_t to, const Place& place) mutable {
        const auto [label, optics, mix] = reader.read(from, place);
        volume.labels[to] = label;
        if (mixed) {
            volume.mix[to] = mix;
        } else if (label != 0) {
            volume.optics[to] = {static_cast<float>(optics[0]), static_cast<float>(optics[1]),
                                 static_cast<float>(optics[2]), static_cast<float>(optics[3])};
        }
    });
    return volume;
}

}  // namespace mcsim
