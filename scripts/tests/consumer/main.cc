// Prints the last digest of a batch of empty messages.
#include <array>
#include <cstdio>
#include <groestl.h>

int main() {
    constexpr size_t count = 9, size = 32;
    const std::array<const void *, count> messages{};
    const std::array<size_t, count> lengths{};
    std::array<uint8_t, count * size> digests{};
    if (groestl_hash_many(256, digests.data(), messages.data(), lengths.data(), count) != 0) return 1;
    for (size_t i = 0; i < size; i++) std::printf("%02x", digests[(count - 1) * size + i]);
    std::printf("\n");
}
