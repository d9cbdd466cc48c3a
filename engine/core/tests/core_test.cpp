#include <orrery/core/detail/slot_map.h>
#include <orrery/core/entity.h>
#include <orrery/core/hash.h>
#include <orrery/core/random.h>
#include <orrery/core/result.h>
#include <orrery/core/type_key.h>

#include <gtest/gtest.h>

#include <numeric>
#include <set>

namespace orrery {
namespace {

using detail::SlotMap;

TEST(Handle, DefaultIsNull) {
    EXPECT_FALSE(Entity{});
    EXPECT_TRUE(Entity(0, 0));
    EXPECT_EQ(to_string(Entity{}), "null");
    EXPECT_EQ(to_string(Entity(3, 7)), "3v7");
}

TEST(SlotMap, StaleHandleNeverReachesTheNextValue) {
    SlotMap<int> map;
    const Handle<int> old = map.insert(1);
    EXPECT_TRUE(map.erase(old));
    const Handle<int> next = map.insert(2);
    EXPECT_EQ(next, Handle<int>(old.index(), old.generation() + 1));
    EXPECT_EQ(map.find(old), nullptr);
    EXPECT_FALSE(map.erase(old));
    EXPECT_EQ(*map.find(next), 2);
    EXPECT_EQ(map.find({}), nullptr);
}

TEST(SlotMap, SpentSlotIsRetired) {
    SlotMap<int> map(1);
    map.erase(map.insert(0));
    const Handle<int> last = map.insert(0);
    map.erase(last);
    EXPECT_EQ(map.insert(0), Handle<int>(1, 0));
    EXPECT_EQ(map.find(last), nullptr);
}

TEST(Result, TakingTheValueOfAFailureShowsItsMessage) {
    const Result<int> failed = Error{"no such file"};
    EXPECT_FALSE(failed);
    EXPECT_DEATH((void)*failed, "no such file");
}

TEST(Hasher, IgnoresHowTheStreamIsCutButNotItsContent) {
    std::vector<std::uint32_t> numbers(5000);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto hash_whole = [&] {
        Hasher hasher;
        hasher.add(std::uint8_t{1});
        hasher.add_bytes(numbers.data(), numbers.size() * sizeof numbers[0]);
        return hasher.digest();
    };
    Hasher pieces;
    pieces.add(std::uint8_t{1});
    for (const std::uint32_t number : numbers) pieces.add(number);
    EXPECT_EQ(pieces.digest(), hash_whole());
    numbers[3] = 0;
    EXPECT_NE(pieces.digest(), hash_whole());
}

TEST(Hasher, NamesHashAsFnv1a) {
    EXPECT_EQ(hash_name("a"), 0xAF63'DC4C'8601'EC8CU);
}

TEST(TypeKey, NamesTheType) {
    EXPECT_EQ(type_key<const Error>, type_key<Error>);
    EXPECT_EQ(type_key<Error>->name, "orrery::Error");
}

TEST(RandomStream, FillsItsRangeEvenly) {
    RandomStream random(1);
    std::array<int, 10> counts{};
    for (int draw = 0; draw < 50'000; ++draw) {
        ++counts.at(random.below(10));
        ++counts.at(static_cast<std::size_t>(random.unit() * 10));
    }
    for (const int count : counts) EXPECT_NEAR(count, 10'000, 400);
}

TEST(RandomStream, ForksDifferByKeyAndByOrderOfKeys) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
        for (std::uint64_t first = 0; first < 16; ++first) {
            for (std::uint64_t second = 0; second < 16; ++second) {
                seen.insert(RandomStream(seed).fork(first).fork(second).bits());
            }
        }
    }
    EXPECT_EQ(seen.size(), 4096U);
}

} // namespace
} // namespace orrery
