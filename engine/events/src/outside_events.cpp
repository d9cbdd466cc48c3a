#include <orrery/events/outside_events.h>

#include <algorithm>

namespace orrery {
namespace {

TypeKey key_of(const OutsideEvents::Channel& channel) {
    return channel.type.key;
}

} // namespace

bool OutsideEvents::empty() const {
    return std::ranges::all_of(channels_, &Channel::empty);
}

void OutsideEvents::clear() {
    for (Channel& channel : channels_) channel.bytes.clear(), channel.lost = 0;
}

OutsideEvents::Channel& OutsideEvents::add(detail::EventType type, std::span<const std::byte> events,
                                           std::uint64_t lost) {
    auto channel = std::ranges::find(channels_, type.key, key_of);
    if (channel == channels_.end()) {
        const auto is_later = [&](const Channel& known) { return known.type.key->name > type.key->name; };
        channel = channels_.insert(std::ranges::find_if(channels_, is_later), {type});
    }
    channel->bytes.insert(channel->bytes.end(), events.begin(), events.end());
    channel->lost += lost;
    return *channel;
}

void OutsideEvents::add_all(const OutsideEvents& more) {
    for (const Channel& channel : more.channels_) {
        if (!channel.empty()) add(channel.type, channel.bytes, channel.lost);
    }
}

std::span<const std::byte> OutsideEvents::bytes(TypeKey type) const {
    const auto channel = std::ranges::find(channels_, type, key_of);
    return channel == channels_.end() ? std::span<const std::byte>() : channel->bytes;
}

void OutsideEvents::remove(TypeKey type) {
    const auto channel = std::ranges::find(channels_, type, key_of);
    if (channel != channels_.end()) channel->bytes.clear(), channel->lost = 0;
}

} // namespace orrery
