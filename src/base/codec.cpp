#include "base/codec.hpp"

#define ZLIB_CONST
#include <lz4.h>
#include <lz4hc.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

#ifdef MCSIM_HAS_LZMA
#include <lzma.h>
#endif

namespace mcsim {
namespace {

constexpr std::size_t piece_size = 1 << 19;

using ZlibEnd = std::unique_ptr<z_stream, int (*)(z_streamp)>;

const std::uint8_t* as_unsigned(const char* bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes);
}
std::uint8_t* as_unsigned(char* bytes) {
    return reinterpret_cast<std::uint8_t*>(bytes);
}

void require_memory(bool started) {
    if (!started) {
        throw std::bad_alloc();
    }
}

[[noreturn]] void refuse_damaged(Codec codec) {
    throw InputError(concat("the ", codec_names[static_cast<int>(codec)], " data are damaged or cut short"));
}

[[noreturn]] void refuse_size(const std::string& found, std::size_t expected) {
    throw InputError(concat("the data hold ", found, " bytes, but the size and type call for ", expected));
}

/// Bare deflate blocks that end on a whole byte, so that pieces can be joined into one stream.
std::string deflate_piece(std::string_view bytes, bool last) {
    constexpr int level = 3;  // the last of zlib's fast levels
    z_stream stream{};
    require_memory(deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    const ZlibEnd end(&stream, deflateEnd);
    constexpr std::size_t flush_marker = 16;
    std::string packed(deflateBound(&stream, bytes.size()) + flush_marker, 0);
    stream.next_in = as_unsigned(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = as_unsigned(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
    return packed.substr(0, stream.total_out);
}

void append_word(std::string& bytes, std::uint32_t word, bool big_endian) {
    for (int i = 0; i < 4; ++i) {
        bytes += static_cast<char>(word >> 8 * (big_endian ? 3 - i : i));
    }
}

std::string compress_deflate(std::string_view bytes, bool gzip) {
    const auto checksum = gzip ? crc32_z : adler32_z;
    const auto combine = gzip ? crc32_combine : adler32_combine;
    const auto piece = [&](std::size_t index) { return bytes.substr(index * piece_size, piece_size); };
    const std::size_t count = bytes.size() / piece_size + 1;
    const uLong empty_sum = checksum(0, nullptr, 0);
    std::vector<std::string> pieces(count);
    std::vector<uLong> sums(count);
    parallel_for(count, 1, [&](std::size_t index, std::size_t /*end*/) {
        pieces[index] = deflate_piece(piece(index), index + 1 == count);
        sums[index] = checksum(empty_sum, as_unsigned(piece(index).data()), piece(index).size());
    });

    using namespace std::string_view_literals;
    std::string packed(gzip ? "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv : "\x78\x9c"sv);
    packed.reserve(bytes.size() + count * 1024);  // untouched pages cost nothing, and growing copies
    uLong sum = empty_sum;
    for (std::size_t index = 0; index < count; ++index) {
        packed += pieces[index];
        sum = combine(sum, sums[index], static_cast<z_off_t>(piece(index).size()));
    }
    append_word(packed, sum, !gzip);
    if (gzip) {
        append_word(packed, bytes.size(), false);
    }
    return packed;
}

enum class Step { going, done, failed };

/// Runs a zlib or lzma stream to its end, or until it has given more than `limit` bytes.
template <class Stream, class Advance>
std::string drain(Codec codec, Stream& stream, std::string_view input, std::size_t limit, Advance advance) {
    std::string output;
    std::string window(piece_size, 0);
    for (Step step = Step::going; step != Step::done;) {
        const std::size_t offered = std::min(input.size(), piece_size);
        stream.next_in = as_unsigned(input.data());
        stream.avail_in = offered;
        stream.next_out = as_unsigned(window.data());
        stream.avail_out = window.size();
        step = advance(offered == input.size());
        input.remove_prefix(offered - stream.avail_in);
        const std::size_t size = output.size() + window.size() - stream.avail_out;
        if (step == Step::failed) {
            refuse_damaged(codec);
        }
        if (size > limit) {
            refuse_size(concat("more than ", limit), limit);
        }
        if (size > output.capacity()) {
            // Memory follows the data, not the size that a file claims for them.
            std::string larger;
            larger.reserve(std::min(limit, 8 * size));
            output.swap(larger.append(output));
        }
        output.append(window, 0, size - output.size());
    }
    return output;
}

std::string decompress_deflate(Codec codec, std::string_view packed, std::size_t limit) {
    constexpr int zlib_or_gzip = MAX_WBITS + 32;
    z_stream stream{};
    require_memory(inflateInit2(&stream, zlib_or_gzip) == Z_OK);
    const ZlibEnd end(&stream, inflateEnd);
    return drain(codec, stream, packed, limit, [&](bool /*all_offered*/) {
        const int status = inflate(&stream, Z_NO_FLUSH);
        return status == Z_OK ? Step::going : status == Z_STREAM_END ? Step::done : Step::failed;
    });
}

#ifdef MCSIM_HAS_LZMA

using LzmaEnd = std::unique_ptr<lzma_stream, void (*)(lzma_stream*)>;

std::string drain_lzma(lzma_stream& stream, std::string_view input, std::size_t limit) {
    const LzmaEnd end(&stream, lzma_end);
    return drain(Codec::lzma, stream, input, limit, [&](bool all_offered) {
        const lzma_ret status = lzma_code(&stream, all_offered ? LZMA_FINISH : LZMA_RUN);
        return status == LZMA_OK ? Step::going : status == LZMA_STREAM_END ? Step::done : Step::failed;
    });
}

std::string compress_lzma(std::string_view bytes) {
    lzma_options_lzma options{};
    lzma_lzma_preset(&options, 1);
    lzma_stream stream{};
    require_memory(lzma_alone_encoder(&stream, &options) == LZMA_OK);
    return drain_lzma(stream, bytes, SIZE_MAX);
}

std::string decompress_lzma(std::string_view packed, std::size_t limit) {
    constexpr std::uint64_t largest_dictionary = 256 << 20;  // four times that of the strongest preset
    lzma_stream stream{};
    require_memory(lzma_auto_decoder(&stream, largest_dictionary, 0) == LZMA_OK);
    return drain_lzma(stream, packed, limit);
}

#else

std::string compress_lzma(std::string_view /*bytes*/) {
    throw InputError("this mcsim was built without lzma; use zlib, or install liblzma-dev and build again");
}

std::string decompress_lzma(std::string_view packed, std::size_t /*limit*/) {
    return compress_lzma(packed);
}

#endif

std::string compress_lz4(std::string_view bytes, bool harder) {
    if (bytes.size() > LZ4_MAX_INPUT_SIZE) {
        throw RunError(concat("lz4 cannot hold ", byte_size(bytes.size()), " in one array; use zlib"));
    }
    const int size = static_cast<int>(bytes.size());
    const int room = LZ4_compressBound(size);
    std::string packed(room, 0);
    packed.resize(harder ? LZ4_compress_HC(bytes.data(), packed.data(), size, room, LZ4HC_CLEVEL_DEFAULT)
                         : LZ4_compress_default(bytes.data(), packed.data(), size, room));
    return packed;
}

std::string decompress_lz4(std::string_view packed, std::size_t limit) {
    constexpr std::size_t best_ratio = 255;
    std::string bytes(std::min<std::size_t>({limit, packed.size() * best_ratio, LZ4_MAX_INPUT_SIZE}), 0);
    const int size = LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                                         static_cast<int>(bytes.size()));
    if (size < 0) {
        throw InputError(
            concat("the lz4 data are damaged, or hold more than the ", limit, " bytes that are called for"));
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace

std::string compress(Codec codec, std::string_view bytes) {
    if (codec == Codec::zlib || codec == Codec::gzip) {
        return compress_deflate(bytes, codec == Codec::gzip);
    }
    if (codec == Codec::lz4 || codec == Codec::lz4hc) {
        return compress_lz4(bytes, codec == Codec::lz4hc);
    }
    return codec == Codec::lzma ? compress_lzma(bytes) : std::string(bytes);
}

std::string decompress(Codec codec, std::string_view packed, std::size_t expected_size) {
    std::string bytes = codec == Codec::base64 ? std::string(packed)
                        : codec == Codec::lzma ? decompress_lzma(packed, expected_size)
                        : codec == Codec::lz4 || codec == Codec::lz4hc
                            ? decompress_lz4(packed, expected_size)
                            : decompress_deflate(codec, packed, expected_size);
    if (bytes.size() != expected_size) {
        refuse_size(std::to_string(bytes.size()), expected_size);
    }
    return bytes;
}

}  // namespace mcsim
