#include "failure.h"
#include "importer/reader.h"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace orrery::reading::importer {
namespace {

/// The properties of a record, as far as they matter here.
struct Properties {
    std::vector<std::int64_t> numbers; ///< The whole ones.
    std::string_view last_text;
};

/// What decides how much work assimp has: which object hangs under which, and how far curves run. The root is object 0.
class Outline {
public:
    /// Takes a record in one of the top sections.
    void note(std::string_view name, const Properties& properties) {
        const std::vector<std::int64_t>& numbers = properties.numbers;
        if (name == "Model" && !numbers.empty()) nodes_.insert(numbers[0]);
        if (name == "AnimationCurve" && !numbers.empty()) curve_ = numbers[0], last_key_.reset();
        if (name != "C" || numbers.size() < 2) return;
        children_[numbers[1]].push_back(numbers[0]);
        if (properties.last_text == "Lcl Rotation") rotations_.push_back(numbers[0]);
    }

    /// Takes the next value of the last curve.
    void note_key(double value) {
        travel_[curve_] += std::abs(value - last_key_.value_or(value));
        last_key_ = value;
    }

    /// assimp adds a key for each half turn, so one damaged angle would have it fill the memory.
    void check_rotations(const Ledger& ledger) {
        double keys = 0;
        for (const std::int64_t rotation : rotations_) {
            for (const std::int64_t curve : children_[rotation]) {
                keys += travel_[curve] / 180;
                if (keys < 1e15 && ledger.check_room(static_cast<std::uint64_t>(keys), key_bytes)) continue;
                throw Failure("AnimationCurve " + std::to_string(curve) + ": an angle is not finite, or far too large");
            }
        }
    }

    /// Walks the nodes as assimp will: one with two parents is there twice, and a cycle never ends.
    void check_nodes(const Ledger& ledger) const {
        const ModelLimits& limits = ledger.limits();
        std::map<std::int64_t, std::vector<std::int64_t>> tree = children_;
        for (auto& [parent, children] : tree) {
            std::erase_if(children, [&](std::int64_t child) { return !nodes_.contains(child); });
        }
        std::vector<std::pair<std::int64_t, std::size_t>> open{{0, 0}};
        for (std::size_t count = 0; !open.empty();) {
            const auto [node, depth] = open.back();
            open.pop_back();
            if (depth > limits.fbx_depth) {
                throw Failure("Connections: the nodes form a cycle or are nested too deeply: the limit is " +
                              std::to_string(limits.fbx_depth));
            }
            for (const std::int64_t child : tree[node]) open.emplace_back(child, depth + 1);
            count += tree[node].size();
            if (count > limits.list_length) {
                throw Failure("Connections: there are too many nodes: the limit is " +
                              std::to_string(limits.list_length));
            }
            const Result<> room = ledger.check_room(count, node_bytes);
            if (!room) throw Failure("Connections: " + room.error().message);
        }
    }

private:
    // About what assimp takes for one.
    static constexpr std::size_t node_bytes = 2048;
    static constexpr std::size_t key_bytes = 256;

    std::set<std::int64_t> nodes_;
    std::map<std::int64_t, std::vector<std::int64_t>> children_;
    std::vector<std::int64_t> rotations_; ///< Objects whose children are curves of angles.
    std::map<std::int64_t, double> travel_;
    std::int64_t curve_ = 0;
    std::optional<double> last_key_;
};

std::string too_deep(const Ledger& ledger) {
    return "the records are nested too deeply: the limit is " + std::to_string(ledger.limits().fbx_depth);
}

class BinaryWalk {
public:
    BinaryWalk(const Ledger& ledger, std::string_view bytes) : ledger_(ledger), bytes_(bytes) {}

    void run(Outline& outline) {
        take(23);
        const std::uint64_t version = number(4);
        if (version < 7100) fail("FBX version " + std::to_string(version) + " is too old; export as FBX 2011 or later");
        const std::size_t word = version < 7500 ? 4 : 8;

        std::vector<std::uint64_t> ends; // Of the records that are open.
        while (true) {
            const std::uint64_t end = number(word);
            const std::uint64_t property_count = number(word);
            number(word);
            const std::string_view name = take(number(1));
            if (end == 0 && ends.empty()) return; // A record of zeros closes each list.
            if (end != 0) {
                if (end > bytes_.size()) fail("the file is cut short");
                if (ends.size() >= ledger_.limits().fbx_depth) fail(too_deep(ledger_));
                Properties properties;
                Outline* const keys = name == "KeyValueFloat" ? &outline : nullptr;
                for (std::uint64_t index = 0; index < property_count; ++index) property(properties, keys);
                if (ends.size() == 1) outline.note(name, properties);
                ends.push_back(end);
            }
            while (!ends.empty() && at_ == ends.back()) ends.pop_back();
            if (!ends.empty() && at_ > ends.back()) fail("a record runs past its end");
        }
    }

private:
    [[noreturn]] void fail(const std::string& cause) const {
        throw Failure("byte " + std::to_string(at_) + ": " + cause);
    }

    std::string_view take(std::uint64_t count) {
        if (count > bytes_.size() - at_) fail("the file is cut short");
        at_ += count;
        return bytes_.substr(at_ - count, count);
    }

    std::uint64_t number(std::size_t size) {
        const std::string_view bytes = take(size);
        std::uint64_t value = 0;
        while (size-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[size]);
        return value;
    }

    /// With `keys`, the property holds the values of a curve.
    void property(Properties& properties, Outline* keys) {
        switch (take(1)[0]) {
        case 'L': properties.numbers.push_back(static_cast<std::int64_t>(number(8))); break;
        case 'C': take(1); break;
        case 'Y': take(2); break;
        case 'I':
        case 'F': take(4); break;
        case 'D': take(8); break;
        case 'S':
        case 'R': properties.last_text = take(number(4)); break;
        case 'b':
        case 'c': array<char>(); break;
        case 'i': array<std::int32_t>(); break;
        case 'l': array<std::int64_t>(); break;
        case 'f': array<float>(keys); break;
        case 'd': array<double>(keys); break;
        default: fail("a property has an unknown type");
        }
    }

    template <class Number>
    void array(Outline* keys = nullptr) {
        const std::uint64_t count = number(4);
        inflated_ += count * sizeof(Number);
        if (const Result<> room = ledger_.check_room(inflated_, 1); !room) fail(room.error().message);
        const bool compressed = number(4) != 0;
        const std::string_view data = take(number(4));
        if (!keys) return;

        std::vector<Number> values(count);
        uLongf size = count * sizeof(Number);
        if (!compressed) {
            data.copy(reinterpret_cast<char*>(values.data()), size);
        } else if (uncompress(reinterpret_cast<Bytef*>(values.data()), &size,
                              reinterpret_cast<const Bytef*>(data.data()), data.size()) != Z_OK) {
            fail("the compressed keys of a curve are damaged");
        }
        for (const Number value : values) keys->note_key(static_cast<double>(value));
    }

    const Ledger& ledger_;
    std::string_view bytes_;
    std::size_t at_ = 0;
    std::uint64_t inflated_ = 0;
};

void walk_text(const Ledger& ledger, std::string_view text, Outline& outline) {
    std::size_t depth = 0;
    std::string_view record;
    Properties properties;
    const auto start_record = [&](std::string_view name) {
        outline.note(std::exchange(record, name), std::exchange(properties, {}));
    };
    const auto failure = [&](std::size_t at, const std::string& cause) {
        return Failure("line " + std::to_string(1 + std::ranges::count(text.substr(0, at), '\n')) + ": " + cause);
    };
    const auto separates = [](char letter) {
        return static_cast<unsigned char>(letter) <= ' ' || letter == ',' || letter == ':' || letter == '{' ||
               letter == '}' || letter == '"' || letter == ';';
    };

    bool connected = false;
    bool in_keys = false;
    std::string_view word;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (!separates(letter)) {
            word = {text.begin() + at, std::find_if(text.begin() + at, text.end(), separates)};
            at += word.size() - 1;
            std::int64_t number = 0;
            if (!record.empty() && std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc()) {
                properties.numbers.push_back(number);
            }
            if (in_keys && depth == 3 && word != "a") {
                double value = std::numeric_limits<double>::infinity(); // What stays if it is not a number.
                std::from_chars(word.data() + (letter == '+'), word.data() + word.size(), value);
                outline.note_key(value);
            }
        } else if (letter == ':') {
            if (depth <= 2) in_keys = word == "KeyValueFloat";
            start_record(depth == 1 ? word : "");
        } else if (letter == ';' || letter == '"') {
            const std::size_t start = at + 1;
            at = std::min(text.find_first_of(letter == ';' ? "\r\n" : "\"", start), text.size());
            if (letter == '"') properties.last_text = text.substr(start, at - start);
        } else if (letter == '{') {
            connected |= depth == 0 && word == "Connections";
            if (++depth > ledger.limits().fbx_depth) throw failure(at, too_deep(ledger));
        } else if (letter == '}') {
            if (depth-- == 0) throw failure(at, "this } closes nothing");
        }
    }
    start_record("");
    if (depth > 0) throw failure(text.size(), "the file is cut short");
    if (!connected) throw Failure("is not FBX, or is cut short: it has no Connections");
}

} // namespace

void check_fbx(const Ledger& ledger, std::string_view bytes) {
    Outline outline;
    if (bytes.starts_with(binary_fbx_signature)) {
        BinaryWalk(ledger, bytes).run(outline);
    } else {
        walk_text(ledger, bytes, outline);
    }
    outline.check_nodes(ledger);
    outline.check_rotations(ledger);
}

} // namespace orrery::reading::importer
