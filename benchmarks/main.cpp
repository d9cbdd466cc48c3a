// Google Benchmark's program, with two more flags: --ratios prints each peer's time over Orrery's, and --chart=F.svg
// draws those whose peer is not Orrery itself. It exits with 1 if a contestant's result was wrong.

#include "cases.h"
#include "chart.h"

#include <orrery/platform/file.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string_view>
#include <vector>

namespace {

using orrery::bench::Comparison;

class Results final : public benchmark::BenchmarkReporter {
public:
    /// Passes everything on to `usual`, if there is one.
    explicit Results(BenchmarkReporter* usual) : usual_(usual) {}

    bool failed() const { return failed_; }

    bool ReportContext(const Context& context) override { return !usual_ || usual_->ReportContext(context); }

    void ReportRuns(const std::vector<Run>& runs) override {
        if (usual_) usual_->ReportRuns(runs);
        for (const Run& run : runs) {
            const std::string& name = run.run_name.function_name;
            if (run.skipped) {
                std::fprintf(stderr, "%s: %s\n", name.c_str(), run.skip_message.c_str());
                failed_ = true;
            } else if (run.run_type == Run::RT_Iteration) {
                const std::size_t slash = name.find('/');
                const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
                microseconds_[name.substr(0, slash)][name.substr(slash + 1)].push_back(seconds * 1e6);
                for (const auto& [counter, value] : run.counters) {
                    if (counter.starts_with("bytes_")) counters_[counter].push_back(value);
                }
            }
        }
    }

    void Finalize() override { usual_ ? usual_->Finalize() : print_ratios(); }

    std::vector<Comparison> comparisons() const {
        std::vector<Comparison> rows;
        for (const auto& [name, contestants] : microseconds_) {
            const auto own = contestants.find("orrery");
            for (const auto& [peer, times] : contestants) {
                if (peer != "orrery" && own != contestants.end())
                    rows.push_back({name, peer, median(times), median(own->second)});
            }
        }
        return rows;
    }

private:
    static double median(std::vector<double> values) {
        std::ranges::sort(values);
        return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    }

    void print_ratios() const {
        std::printf("%-33s %-15s %11s %11s %7s\n", "case", "peer", "peer us", "orrery us", "ratio");
        for (const Comparison& row : comparisons()) {
            std::printf("%-33s %-15s %11.1f %11.1f %6.2fx\n", row.name.c_str(), row.peer.c_str(), row.peer_us,
                        row.orrery_us, row.ratio());
        }
        for (const auto& [name, values] : counters_) std::printf("%-61s %11.1f\n", name.c_str(), median(values));
    }

    BenchmarkReporter* usual_;
    std::map<std::string, std::map<std::string, std::vector<double>>> microseconds_;
    std::map<std::string, std::vector<double>> counters_;
    bool failed_ = false;
};

} // namespace

int main(int argc, char** argv) {
    std::vector<char*> arguments(argv, argv + argc);
    const bool ratios = std::erase(arguments, std::string_view("--ratios")) > 0;
    std::string chart;
    std::erase_if(arguments, [&](std::string_view argument) {
        constexpr std::string_view flag = "--chart=";
        if (argument.starts_with(flag)) chart = argument.substr(flag.size());
        return argument.starts_with(flag);
    });
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

    orrery::bench::add_entities();
    orrery::bench::add_transform_queries();
    orrery::bench::add_transforms();
    orrery::bench::add_schedule();
    orrery::bench::add_saves();
    orrery::bench::add_origin();
    orrery::bench::add_events();
    orrery::bench::add_frame();
    orrery::bench::add_scaling();
    orrery::bench::add_spatial();
    orrery::bench::add_editor();

    Results results(ratios ? nullptr : benchmark::CreateDefaultDisplayReporter());
    const std::size_t ran = benchmark::RunSpecifiedBenchmarks(&results);
    benchmark::Shutdown();
    if (ran == 0 || results.failed()) return 1;
    if (chart.empty()) return 0;

    std::vector<Comparison> rows = results.comparisons();
    std::erase_if(rows, [](const Comparison& row) { return row.peer.starts_with("orrery"); });
    const orrery::Result<> written = orrery::write_file(chart, orrery::bench::draw_chart(rows));
    if (!written) std::fprintf(stderr, "%s\n", written.error().message.c_str());
    return written ? 0 : 1;
}
