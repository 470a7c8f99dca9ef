#include "base/codec.hpp"

#include <random>

#include "base/errors.hpp"
#include "support/catch.hpp"

using namespace mcsim;

namespace {

std::string sample(std::size_t size) {
    std::mt19937 random(1);
    std::string bytes(size, 0);
    for (std::size_t i = 0; i < size; i += 7) {
        bytes[i] = static_cast<char>(random());
    }
    return bytes;
}

}  // namespace

TEST_CASE("every codec gives back what it was given") {
    const Codec codec =
        GENERATE(Codec::zlib, Codec::gzip, Codec::base64, Codec::lzma, Codec::lz4, Codec::lz4hc);
    const std::string bytes = sample(GENERATE(0, 1, 1000, 1 << 19, (1 << 20) + 3));
    CHECK((decompress(codec, compress(codec, bytes), bytes.size()) == bytes));
}

TEST_CASE("data that are cut short or of another size are refused") {
    const Codec codec = GENERATE(Codec::zlib, Codec::gzip, Codec::base64, Codec::lzma, Codec::lz4);
    const std::string packed = compress(codec, sample(5000));
    CHECK_THROWS_AS(decompress(codec, packed, 4999), InputError);
    CHECK_THROWS_AS(decompress(codec, packed, 5001), InputError);
    CHECK_THROWS_AS(decompress(codec, packed.substr(0, packed.size() / 2), 5000), InputError);
    CHECK_THROWS_AS(decompress(codec, "", 5000), InputError);
    CHECK_THROWS_WITH(decompress(codec, packed, std::size_t{1} << 50), ContainsSubstring("hold 5000 bytes"));
}

TEST_CASE("a compression bomb is stopped at the expected size") {
    const std::string bomb = compress(Codec::zlib, std::string(20 << 20, 0));
    CHECK_THROWS_WITH(decompress(Codec::zlib, bomb, 100), ContainsSubstring("more than 100"));
}

TEST_CASE("base64 follows RFC 4648") {
    const auto [bytes, text] = GENERATE(table<std::string, std::string>({{"", ""},
                                                                         {"f", "Zg=="},
                                                                         {"fo", "Zm8="},
                                                                         {"foo", "Zm9v"},
                                                                         {"foobar", "Zm9vYmFy"},
                                                                         {"\xfb\xff", "+/8="}}));
    CHECK(to_base64(bytes) == text);
    CHECK(from_base64(text) == bytes);
}

TEST_CASE("base64 may have line breaks and lack padding, but nothing else") {
    CHECK(from_base64("Zm9v\r\n Ym\tE\n") == "fooba");
    CHECK_THROWS_WITH(from_base64("Zm*v"), ContainsSubstring("character 3"));
    CHECK_THROWS_AS(from_base64("Zg==Zg=="), InputError);
    CHECK_THROWS_AS(from_base64("Zm9vY"), InputError);
}
