#include "output.h"

#include <nlohmann/json.hpp>

#include <format>
#include <set>

namespace orrery::detail {
namespace {

using Json = nlohmann::ordered_json;

// As text, because many JSON readers keep only 53 bits of a number.
std::string hex(std::uint64_t hash) {
    return std::format("{:016x}", hash);
}

double rounded(double value) {
    return std::round(value * 1000) / 1000;
}

std::string dump(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json to_json(const SnapshotReport& report) {
    const auto corner = [](glm::vec3 point) { return Json::array({point.x, point.y, point.z}); };
    const Box& box = report.bounds;
    return {{"published", report.published},
            {"read", report.read},
            {"tick", report.tick},
            {"meshes", report.meshes},
            {"checksum", hex(report.checksum)},
            {"bounds", box.empty() ? Json() : Json{{"min", corner(box.min)}, {"max", corner(box.max)}}}};
}

Json to_json(const RenderReport& report) {
    if (report.device.empty()) return nullptr;
    return {{"device", report.device}, {"frames", report.frames}, {"width", report.width}, {"height", report.height}};
}

Json events_to_json(const RunReport& report) {
    Json channels = Json::array();
    std::array<ChannelReport, 4> totals;
    const auto counters = [](Json row, const ChannelReport& channel) {
        row.update({{"sent", channel.sent},
                    {"depth", channel.depth},
                    {"max_age", channel.max_age},
                    {"dropped", channel.dropped}});
        return row;
    };
    for (const ChannelReport& channel : report.channels) {
        const auto priority = static_cast<std::size_t>(channel.options.priority);
        channels.push_back(counters({{"name", channel.name},
                                     {"priority", priority},
                                     {"lossy", channel.options.overflow != ChannelOverflow::Fail},
                                     {"limit", channel.options.limit},
                                     {"max_depth", channel.max_depth}},
                                    channel));
        ChannelReport& total = totals[priority];
        total.sent += channel.sent;
        total.depth += channel.depth;
        total.dropped += channel.dropped;
        total.max_age = std::max(total.max_age, channel.max_age);
    }
    totals[0] = {.sent = report.alerts.raised, .dropped = report.alerts.dropped};
    Json buckets = Json::array();
    for (const ChannelReport& total : totals) buckets.push_back(counters({{"priority", buckets.size()}}, total));
    buckets[0].update({{"coalesced", report.alerts.coalesced}, {"floods", report.alerts.floods}});
    return {{"buckets", buckets}, {"channels", channels}};
}

std::string format_channels(const std::vector<ChannelReport>& channels) {
    if (channels.empty()) return {};
    std::size_t width = 7;
    for (const ChannelReport& channel : channels) width = std::max(width, channel.name.size());
    std::string text = std::format("\n    {:{}}  {:>12}  {:>9}  {:>7}  {:>9}\n", "channel", width, "sent", "max depth",
                                   "max age", "dropped");
    for (const ChannelReport& channel : channels) {
        text += std::format("P{}  {:{}}  {:12}  {:9}  {:7}  {:9}\n", static_cast<int>(channel.options.priority),
                            channel.name, width, channel.sent, channel.max_depth, channel.max_age, channel.dropped);
    }
    return text;
}

} // namespace

std::string format_table(const RunReport& report) {
    std::size_t name_width = 6;
    std::size_t phase_width = 5;
    for (const SystemTime& system : report.systems) {
        name_width = std::max(name_width, system.name.size());
        phase_width = std::max(phase_width, system.phase.size());
    }
    std::string text = std::format("{:{}}  {:{}}  {:>8}  {:>6}  {:>10}  {:>10}\n", "phase", phase_width, "system",
                                   name_width, "runs", "shards", "mean us", "max us");
    for (const SystemTime& system : report.systems) {
        text += std::format("{:{}}  {:{}}  {:8}  {:6}  {:10.1f}  {:10.1f}\n", system.phase, phase_width, system.name,
                            name_width, system.runs, system.shards, system.mean_us, system.max_us);
    }
    text += format_channels(report.channels);
    text += std::format("\nticks       {}, mean {:.1f} us, max {:.1f} us\nworkers     {}\nentities    {}\n",
                        report.ticks, report.mean_tick_us, report.max_tick_us, report.workers, report.entities);
    text += std::format("snapshots   {} published, {} read; meshes in the last: {}\n", report.snapshots.published,
                        report.snapshots.read, report.snapshots.meshes);
    if (report.render.frames > 0)
        text += std::format("drawn       {} at {}x{}, on {}\n", report.render.frames, report.render.width,
                            report.render.height, report.render.device);
    if (report.resimulated > 0) text += std::format("rollback    {} ticks simulated again\n", report.resimulated);
    if (report.mean_barrier_us > 0) text += std::format("barriers    mean {:.1f} us a tick\n", report.mean_barrier_us);
    if (report.dropped_seconds > 0) text += std::format("dropped     {:.3f} s\n", report.dropped_seconds);
    if (report.commands.dropped + report.commands.refused > 0) {
        text += std::format("commands    {} dropped, {} refused\n", report.commands.dropped, report.commands.refused);
    }
    text += "state hash  " + hex(report.state_hash) + '\n';
    for (const std::string& type : report.unhashed) text += "            without " + type + ", which has no schema\n";
    return text;
}

std::string format_json(const RunReport& report) {
    Json systems = Json::array();
    for (const SystemTime& system : report.systems) {
        systems.push_back({{"name", system.name},
                           {"phase", system.phase},
                           {"mean_us", rounded(system.mean_us)},
                           {"max_us", rounded(system.max_us)},
                           {"runs", system.runs},
                           {"shards", system.shards}});
    }
    const Json json{{"ticks", report.ticks},
                    {"entities", report.entities},
                    {"state_hash", hex(report.state_hash)},
                    {"unhashed", report.unhashed},
                    {"seed", report.seed},
                    {"workers", report.workers},
                    {"frames", report.frames},
                    {"resimulated", report.resimulated},
                    {"dropped_seconds", report.dropped_seconds},
                    {"mean_tick_us", rounded(report.mean_tick_us)},
                    {"max_tick_us", rounded(report.max_tick_us)},
                    {"mean_barrier_us", rounded(report.mean_barrier_us)},
                    {"systems", systems},
                    {"commands", {{"dropped", report.commands.dropped}, {"refused", report.commands.refused}}},
                    {"events", events_to_json(report)},
                    {"tasks", report.tasks},
                    {"render", to_json(report.render)},
                    {"snapshots", to_json(report.snapshots)}};
    return dump(json, 2) + '\n';
}

std::string format_trace(const ScheduleTrace& trace) {
    std::vector<std::string> names;
    names.reserve(trace.names.size());
    for (const std::string& name : trace.names) names.push_back(dump(name));
    std::set<std::uint32_t> workers;
    auto origin = std::chrono::steady_clock::time_point::max();
    for (const ScheduleTrace::Span& span : trace.spans) {
        workers.insert(span.worker);
        origin = std::min(origin, span.start);
    }

    // Written directly: a tree of millions of spans would take gigabytes.
    std::string text = std::format(R"({{"otherData":{{"omitted_spans":{}}},"traceEvents":[)", trace.omitted);
    text += "\n"
            R"({"name":"process_name","ph":"M","pid":1,"tid":0,"args":{"name":"Orrery"}})";
    const auto out = std::back_inserter(text);
    for (const std::uint32_t worker : workers) {
        std::format_to(out,
                       ",\n"
                       R"({{"name":"thread_name","ph":"M","pid":1,"tid":{},"args":{{"name":"worker {}"}}}})",
                       worker + 1, worker);
    }
    using Microseconds = std::chrono::duration<double, std::micro>;
    for (const ScheduleTrace::Span& span : trace.spans) {
        std::format_to(out,
                       ",\n"
                       R"({{"name":{},"ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},)",
                       names[span.name], span.worker + 1, Microseconds(span.start - origin).count(),
                       Microseconds(span.end - span.start).count());
        std::format_to(out, R"("args":{{"tick":{},"shard":{}}}}})", span.tick, span.shard);
    }
    return text + "\n]}\n";
}

} // namespace orrery::detail
