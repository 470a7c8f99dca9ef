#include "tally/shelf.hpp"

#include <mutex>
#include <system_error>

#include "base/codec.hpp"
#include "base/digest.hpp"
#include "base/divide_up.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr std::size_t shelf_block_bytes = 1 << 20;

}  // namespace

Shelf::Stub Shelf::put(const Arrays& arrays) {
    Stub stub;
    std::mutex writing;
    for (const auto& [path, array] : arrays) {
        const std::string_view bytes = array.bytes();
        Stub::Entry& entry = stub.entries[path] = {array.without_values(), bytes.size()};
        entry.blocks.resize(divide_up(bytes.size(), shelf_block_bytes));
        parallel_for(entry.blocks.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
            if (const std::string_view plain = bytes.substr(i * shelf_block_bytes, shelf_block_bytes);
                !is_all_zero(plain)) {
                const std::string packed = compress(Codec::lz4, plain);
                const std::uint64_t digest = Digest().add_bytes(packed).value();
                const std::lock_guard lock(writing);
                entry.blocks[i] = {file_.append(packed), packed.size(), digest};
            }
        });
    }
    return stub;
}

Arrays Shelf::get(const Stub& stub) const try {
    Arrays arrays;
    for (const auto& [path, stored] : stub.entries) {
        const Stub::Entry& entry = stored;
        char* memory = (arrays[path] = entry.header).allocate(entry.bytes / entry.header.element_size());
        parallel_for(entry.blocks.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
            const Stub::Block& block = entry.blocks[i];
            if (block.size == 0) {
                return;
            }
            const std::string packed = file_.read(block.offset, block.size);
            if (Digest().add_bytes(packed).value() != block.digest) {
                throw std::system_error(std::make_error_code(std::errc::io_error));
            }
            const std::size_t first = i * shelf_block_bytes;
            std::ranges::copy(
                decompress(Codec::lz4, packed, std::min(shelf_block_bytes, entry.bytes - first)),
                memory + first);
        });
    }
    return arrays;
} catch (const std::system_error& error) {
    throw RunError(concat("cannot read back the sums of an earlier stage from the disk: ", error.what()));
}

}  // namespace mcsim
