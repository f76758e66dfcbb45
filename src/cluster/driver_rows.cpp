#include "cluster/driver_rows.h"

#include "cluster/blocks.h"
#include "cluster/exchanges.h"
#include "engine/morsels.h"

namespace millrace {
namespace {

constexpr std::int64_t few_morsels = 32;

std::int64_t rows_of(const JobResult& result) {
  std::int64_t rows = 0;
  for (const TaskReport& report : result.reports) rows += report.rows;
  return rows;
}

std::optional<JobResult> collect_if_few(Driver& driver, const std::string& name, const SpreadStream& stream) {
  try {
    return collect(driver, name + ": collect", stream, 0, few_morsels * driver.resources().morsel_bytes);
  } catch (const TooMuchToCollect&) {
    return std::nullopt;
  }
}

}  // namespace

std::int64_t gather_rows(Driver& driver, WorkFiles& files, const std::string& name, const SpreadStream& stream,
                         TableWriter& writer, const std::optional<std::string>& output_folder) {
  if (const std::optional<JobResult> few = collect_if_few(driver, name, stream)) {
    const auto read = [&](std::size_t number, const BatchHandler& emit) {
      std::string block = room_for_block(std::ssize(few->blocks[number]));
      std::ranges::copy(few->blocks[number], block.begin());
      emit(rows_in_block(std::move(block)));
    };
    drain(numbered_morsels(few->blocks.size(), read), driver.resources(), writer);
    return rows_of(*few);
  }
  const Outlet outlet{.kind = Outlet::Kind::block_file, .prefix = files.new_prefix(output_folder)};
  const JobResult many = driver.run(name + ": write work files", {{stream, outlet}});
  for (const TaskReport& report : many.reports) {
    if (report.rows > 0) drain(BlockFile::from_json(report.result).open(), driver.resources(), writer);
  }
  return rows_of(many);
}

SpreadStream scatter_rows(Driver& driver, WorkFiles& files, const std::function<void(const BatchHandler&)>& make) {
  const auto origin = std::make_shared<Origin>(Origin{.channel = new_cluster_number()});
  std::vector<std::string> blocks;
  std::int64_t held_bytes = 0;
  std::string prefix;
  const auto write_held = [&] {
    if (prefix.empty()) prefix = files.new_prefix();
    BlockFileWriter file(prefix + std::to_string(origin->block_files.size()));
    for (const std::string& block : std::exchange(blocks, {})) file.add(block);
    origin->block_files.push_back(file.finish());
    held_bytes = 0;
  };
  make([&](const Batch& batch) {
    blocks.push_back(block_of({*origin->channel, 0, static_cast<std::int32_t>(blocks.size())}, batch));
    origin->bytes += bytes_of(batch);
    held_bytes += bytes_of(batch);
    if (held_bytes > few_morsels * driver.resources().morsel_bytes) write_held();
  });
  if (origin->block_files.empty()) return {{{.origin = origin, .broadcasts = {driver.broadcast(blocks)}}}};
  if (!blocks.empty()) write_held();
  origin->channel.reset();
  origin->tasks = origin->block_files.size();
  return {{{origin}}};
}

}  // namespace millrace
