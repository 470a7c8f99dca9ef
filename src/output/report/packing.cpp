#include "output/report/packing.hpp"

#include "base/codec.hpp"

namespace mcsim {

std::string pack_bytes(const std::string& bytes) {
    return to_base64(compress(Codec::zlib, bytes));
}

Json pack_to_fit(const std::array<std::uint32_t, 3>& size, std::size_t frames, double budget,
                 const std::function<std::string(std::size_t frame, const Blocks&)>& pack_one) {
    constexpr double most_cells = 5e7;  // of one part of the page, which the browser must unpack
    for (Blocks blocks{size, 1};; blocks.step += 1 + blocks.step / 4) {
        if (static_cast<double>(blocks.count() * frames) > most_cells) {
            continue;
        }
        Json packed = Json::array();
        for (double used = 0; used <= budget;) {
            if (packed.size() == frames) {
                return {{"size", size}, {"step", blocks.step}, {"frames", std::move(packed)}};
            }
            packed.push_back(pack_one(packed.size(), blocks));
            used += static_cast<double>(packed.back().get_ref<const std::string&>().size());
        }
    }
}

}  // namespace mcsim
