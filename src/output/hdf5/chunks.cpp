#include "output/hdf5/chunks.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/codec.hpp"
#include "base/divide_up.hpp"
#include "base/hdf5.hpp"

namespace mcsim {
namespace {

/// Small enough for a core's cache, and for a reader who wants one slice.
constexpr std::size_t chunk_bytes = 256 << 10;

/// Zeros only shift the CRC's register, which starts as all ones. zlib does that without a pass over them.
std::uint32_t checksum_of_zeros(std::size_t count) {
    return crc32_combine(UINT32_MAX, UINT32_MAX, static_cast<z_off_t>(count));
}

/// The first bytes of all elements, then the second bytes, and so on; padded with zeros to `size`.
std::string shuffle(std::string_view bytes, std::size_t element_size, std::size_t size) {
    std::string planes(size, 0);
    const std::size_t elements = bytes.size() / element_size;
    for (std::size_t plane = 0; plane < element_size; ++plane) {
        char* out = planes.data() + plane * (size / element_size);
        for (std::size_t i = 0; i < elements; ++i) {
            out[i] = bytes[i * element_size + plane];
        }
    }
    return planes;
}

/// Whether so few of a sample of bytes repeat the one before that compressing them would gain little.
bool is_noise(std::string_view plane) {
    constexpr std::size_t stride = 61;
    std::size_t repeats = 0;
    for (std::size_t i = 1; i < plane.size(); i += stride) {
        repeats += plane[i] == plane[i - 1] ? 1 : 0;
    }
    return plane.size() > 64 * stride && 4 * repeats < plane.size() / stride;
}

/// Noisy numbers repeat no strings, so a search for runs alone is both the fastest and the smallest. Planes
/// of noise are stored as they are, which takes a tenth of the time.
std::string deflate_runs(std::string planes, std::size_t count) {
    z_stream stream{};
    if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) {
        throw std::bad_alloc();
    }
    constexpr std::size_t block_overhead = 32;
    std::string packed(deflateBound(&stream, planes.size()) + count * block_overhead + planes.size() / 8, 0);
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    const std::size_t size = planes.size() / count;
    for (std::size_t plane = 0; plane < count; ++plane) {
        deflateParams(&stream, is_noise({&planes[plane * size], size}) ? 0 : 1, Z_RLE);
        stream.next_in = reinterpret_cast<Bytef*>(&planes[plane * size]);
        stream.avail_in = size;
        deflate(&stream, plane + 1 < count ? Z_BLOCK : Z_FINISH);
    }
    deflateEnd(&stream);
    return packed.substr(0, stream.total_out);
}

}  // namespace

std::size_t growth_step(const Array& array) {
    return chunk_bytes / array.element_size();
}

Chunks::Chunks(const Array& array)
    : element_size_(array.element_size()),
      array_shape_(array.stored_shape()),
      chunk_shape_(array_shape_),
      filled_columns_(array.filled_columns) {
    std::size_t size = element_size_;
    for (const std::size_t length : array_shape_) {
        size *= length;
    }
    if (array.grows) {
        step_bytes_ = element_size_;
        chunk_shape_[0] = growth_step(array);
        count_ = cuts_ = divide_up(array_shape_[0], chunk_shape_[0]);
    }
    if (array_shape_.empty() || size == 0 || array.grows) {
        return;
    }
    for (step_bytes_ = size / array_shape_[0];
         step_bytes_ > chunk_bytes || (!filled_columns_.empty() && cut_axis_ == 0);) {
        chunk_shape_[cut_axis_] = 1;
        step_bytes_ /= array_shape_[++cut_axis_];
    }
    const std::size_t length = array_shape_[cut_axis_];
    cuts_ = divide_up(length, chunk_bytes / step_bytes_);
    chunk_shape_[cut_axis_] = divide_up(length, cuts_);
    count_ = size / step_bytes_ / length * cuts_;
}

std::vector<std::size_t> Chunks::origin(std::size_t chunk) const {
    std::vector<std::size_t> indices(array_shape_.size(), 0);
    indices[cut_axis_] = chunk % cuts_ * chunk_shape_[cut_axis_];
    std::size_t outer = chunk / cuts_;
    for (std::size_t axis = cut_axis_; axis-- > 0; outer /= array_shape_[axis]) {
        indices[axis] = outer % array_shape_[axis];
    }
    return filled_columns_.empty() ? indices : std::vector{indices[1], filled_columns_[indices[0]]};
}

std::vector<std::size_t> Chunks::shape() const {
    return filled_columns_.empty() ? chunk_shape_ : std::vector{chunk_shape_[1], chunk_shape_[0]};
}

std::size_t Chunks::offset(std::size_t chunk) const {
    return chunk / cuts_ * axis_bytes() + chunk % cuts_ * full_size();
}

std::size_t Chunks::size(std::size_t chunk) const {
    return std::min(full_size(), axis_bytes() - chunk % cuts_ * full_size());
}

std::size_t Chunks::chunk_at(std::size_t offset) const {
    return offset / axis_bytes() * cuts_ + offset % axis_bytes() / full_size();
}

Chunks::Encoded Chunks::encode(std::string_view bytes) const {
    if (is_all_zero(bytes)) {
        return {"", checksum_of_zeros(bytes.size())};
    }
    return {deflate_runs(shuffle(bytes, element_size_, full_size()), element_size_),
            hdf5::checksum_of(bytes)};
}

std::uint32_t Chunks::checksum(const std::vector<std::optional<std::uint32_t>>& of_chunks) const {
    std::uint32_t whole = 0;
    for (std::size_t chunk = 0; chunk < count_; ++chunk) {
        const std::optional<std::uint32_t>& own = of_chunks[chunk];
        whole = crc32_combine(whole, own ? *own : checksum_of_zeros(size(chunk)),
                              static_cast<z_off_t>(size(chunk)));
    }
    return whole;
}

}  // namespace mcsim
