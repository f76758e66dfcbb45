#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <sstream>

#include "base/caught.h"
#include "base/text.h"
#include "base/tight_memory.h"
#include "base/version.h"
#include "cli/check_commands.h"
#include "cli/completions.h"
#include "cli/eval_command.h"
#include "cli/factory_commands.h"
#include "cli/scaffold_command.h"
#include "cli/sql_command.h"
#include "cli/test_commands.h"
#include "cluster/spark_link.h"
#include "cluster/spark_process.h"
#include "jobs/convert/request.h"
#include "stores/remote/mounts.h"

namespace millrace {
namespace {

constexpr int failed = 1;
constexpr int wrong_call = 2;

DeclaredCommand declared(const CLI::App& command) {
  DeclaredCommand result{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    DeclaredOption& own = result.options.emplace_back();
    own.description = option->get_description();
    own.takes_value = option->get_items_expected_max() > 0;
    for (const std::string& letter : option->get_snames()) own.flags.push_back("-" + letter);
    for (const std::string& word : option->get_lnames()) own.flags.push_back("--" + word);
    // CLI11 tells an option's choices only in the name of its type: `TEXT:{xml,json}`.
    const std::string type = option->get_type_name();
    if (const std::size_t open = type.find('{'); open != std::string::npos)
      own.choices = split_text(type.substr(open + 1, type.find('}') - open - 1), ',');
  }
  for (const CLI::App* inner : command.get_subcommands({})) result.commands.push_back(declared(*inner));
  return result;
}

/// The one file that includes CLI11, which is slow to compile.
class CommandLine {
 public:
  CommandLine(JobSettings settings, Console& console) : settings_(std::move(settings)), console_(console) {
    settings_.on_progress = [&](std::string_view phase, double done) { console.progress(phase, done); };
    settings_.on_note = [&](const std::string& text) { console.message(text.empty() ? "" : printable(text) + "\n"); };
    app_.set_version_flag("--version", fmt::format("millrace {}", version));
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  millrace convert statement.xml -o statement.csv\n"
        "  millrace run my-factory load_orders -p day=2024-05-01\n"
        "  millrace preview my-factory load_orders --at flat");
    add_convert();
    add_run();
    add_preview();
    add_check();
    add_explain();
    add_scaffold();
    add_sql();
    add_eval();
    add_backfill();
    add_runs();
    add_serve();
    add_test();
    add_init();
    add_completions();
  }

  int run(std::vector<std::string> arguments) {
    try {
      std::ranges::reverse(arguments);
      app_.parse(arguments);
      return has_succeeded_ ? 0 : failed;
    } catch (const CLI::ParseError& error) {
      std::ostringstream help;
      std::ostringstream complaint;
      const int status = app_.exit(error, help, complaint);
      console_.result(help.str());
      console_.message(complaint.str());
      return status == 0 ? 0 : wrong_call;
    } catch (const std::exception&) {
      const Diagnostic failure = caught_diagnostic();
      console_.error(failure);
      return failure.code == "bad-call" || failure.code == "usage" ? wrong_call : failed;
    }
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& description, const std::string& examples) {
    CLI::App& command = *app_.add_subcommand(name, description);
    command.footer("Examples:\n" + examples);
    command.option_defaults()->group("Shared");
    command.add_option("--threads", settings_.resources.threads, "By default, all cores")->check(CLI::Range(1, 1024));
    command
        .add_option("--memory", settings_.resources.memory_bytes, "Such as 512MB; by default, half of the machine's")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    command.add_flag("--skip-bad-files", settings_.skip_bad_files,
                     "Leave out the files that cannot be read, and list them");
    command.add_flag("--json", console_.json, "Report as JSON on standard output");
    command.option_defaults()->group("Options");
    command.parse_complete_callback([this] { fit_to_memory(settings_.resources); });
    return command;
  }

  static void add_repeated(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                           const std::string& form, const std::string& description) {
    command
        .add_option_function<std::string>(
            flag, [&](const std::string& value) { values.push_back(value); }, description)
        ->trigger_on_parse()
        ->type_name(form);
  }

  void add_spark_options(CLI::App& command) {
    command.option_defaults()->group("Spark");
    command.add_option("--spark", spark_master_, "Run on Spark: local[4], spark://host:7077, yarn")
        ->type_name("MASTER");
    add_repeated(command, "--spark-conf", spark_settings_, "KEY=VALUE", "One of Spark's settings");
    // Python's way to lend the Spark that it has.
    command.add_option("--spark-socket", spark_socket_)->group("");
  }

  const JobSettings& settings_with_spark(const CLI::App& command) {
    if (spark_socket_) settings_.cluster = link_to_spark(Descriptor(::fcntl(*spark_socket_, F_DUPFD_CLOEXEC, 0)));
    if (spark_master_)
      settings_.cluster = start_spark(*spark_master_, spark_settings_, *settings_.resources.cancellation);
    if (!spark_master_ && !spark_settings_.empty()) throw Error("bad-call", "--spark-conf needs --spark");
    if (settings_.cluster && command.count("--memory") > 0)
      settings_.cluster->task_memory_bytes = settings_.resources.memory_bytes;
    return settings_;
  }

  void add_convert() {
    CLI::App& command = add_command("convert", "Turn nested or flat files into one table",
                                    "  millrace convert statement.xml -o statement.csv\n"
                                    "  millrace convert 'in/*.xml' --record /report/sales/sale -o sales.parquet\n"
                                    "  millrace convert orders.json --unroll lines -o -\n"
                                    "  millrace convert users.csv --split colors=, -o colors.csv");
    ConvertRequest& request = convert_;
    command.add_option("INPUT", request.inputs, "Files, folders or patterns; - is standard input")->required();
    command.add_option("-o,--output", request.output, "Its extension picks the format; - is standard output")
        ->required();

    command.option_defaults()->group("Rows and columns");
    command.add_option("--record", request.record, "The records, by local names from the root")->type_name("PATH");
    add_repeated(command, "--unroll", request.unrolls, "COLUMN", "Give a row per item of this list");
    add_repeated(command, "--split", request.splits, "COLUMN=SEP", "Give a row per part of this text");
    command.add_flag("--cross", request.cross, "Allow every combination of lists that lie side by side");
    command.add_flag("--tables", request.tables, "Write each list as a child table, with keys");
    add_repeated(command, "--drop", request.drops, "COLUMN", "Leave out this column and all below it");
    add_repeated(command, "--type", request.types, "COLUMN=TYPE", "Give a column this type");
    command.add_option("--sort", request.sort, "Such as 'age desc, name'; numbers and dates sort as such")
        ->type_name("KEYS");
    command.add_flag("--distinct", request.distinct, "Sort by all columns too, and keep one of equal rows");
    command.add_option("--file-column", request.file_column, "Add a column with each row's file")->type_name("NAME");
    command.add_option("--save-schema", request.save_schema, "Pin the records, columns and types in this file");
    command.add_option("--schema", request.schema, "Use a pinned schema; a new field is an error")
        ->excludes("--record");

    command.add_option("--save-flow", request.save_flow, "Also write the job as a factory, to edit and run")
        ->type_name("DIR")
        ->excludes("--tables", "--sort", "--distinct");

    command.option_defaults()->group("Input");
    command.add_option("--from", request.input_format, "The format, if the name and the content mislead")
        ->check(
            CLI::IsMember({"xml", "json", "jsonl", "csv", "tsv", "parquet", "xlsx", "xls", "avro", "orc", "delta"}));
    command.add_option("--encoding", request.encoding, "Such as Shift_JIS or windows-1252");
    add_repeated(command, "--null", request.null_texts, "TEXT", "Text that stands for null");
    command.add_option("--delimiter", request.delimiter, "By default, a comma, semicolon, tab or bar is found");
    command.add_option("--skip-lines", request.skip_lines, "Lines above the header")->check(CLI::NonNegativeNumber);
    command.add_option("--skip-footer", request.skip_footer, "Lines at the end that are not data")
        ->check(CLI::NonNegativeNumber);
    command.add_flag("--no-header", request.no_header, "The first line is data");
    command.add_option("--sheet", request.sheet, "A workbook's sheet, by name or by index from 0")->type_name("NAME");
    command.add_option("--range", request.range, "A sheet's cells: B2 for all from there on, or B2:D9");
    command.add_option("--as-of", request.as_of, "Read a Delta table at this version or UTC time")->type_name("WHEN");

    command.add_option("--query", request.query, "Read this query, where the input is a database")->type_name("SQL");

    command.option_defaults()->group("Output");
    command.add_option("--table", request.table, "The table, where a database's address names none")->type_name("NAME");
    command.add_option("--mode", request.mode, "What becomes of a table that is already there")
        ->check(CLI::IsMember({"append", "replace", "upsert"}));
    add_repeated(command, "--key", request.keys, "COLUMN", "Find the rows to upsert by this column");
    command.add_option("--to", request.output_format,
                       "The format, as an extension: csv, tsv, json, jsonl, parquet, xlsx, avro, orc, delta");
    command.add_option("--compression", request.compression, "Such as zstd, where no extension can say it")
        ->type_name("CODEC");
    command.add_flag("--merge-schema", request.merge_schema, "Add to a Delta table the columns that it lacks");
    command.add_option("--output-encoding", request.output_encoding, "A character that it lacks is an error");
    command.add_flag("--bom", request.byte_order_mark, "Start with a byte-order mark, as Excel expects");
    add_repeated(command, "--partition-by", request.partition_by, "COLUMN",
                 "Make the output a folder of COLUMN=value folders");
    add_spark_options(command);
    command.callback([&] {
      // From here on, nothing holds a file store's credentials.
      for (std::string& input : request.inputs) input = mount_url(input);
      for (std::string* path : {&request.output, &request.schema, &request.save_schema}) *path = mount_url(*path);
      console_.results_are_taken = request.output == "-";
      console_.report({convert_files(request, settings_with_spark(command))});
    });
  }

  void add_factory_options(CLI::App& command) {
    WorkspaceOptions& options = factory_.workspace;
    command.add_option("FACTORY", options.factory, "A folder in Data Factory's Git layout, or an ARM template")
        ->required();
    command.add_option("--data", options.data, "The folder that stands in for the stores; by default FACTORY/data")
        ->type_name("DIR");
    add_repeated(command, "--connect", options.connections, "SERVICE=URL", "Bind a linked service or an address");
    command.add_option("--profile", options.profile, "A profile of connections.toml")->type_name("NAME");
    add_repeated(command, "--global", options.global_parameters, "KEY=VALUE", "Set a global parameter");
  }

  void add_parameters(CLI::App& command) {
    add_repeated(command, "-p,--parameter", factory_.parameters, "KEY=VALUE", "Set a parameter to a plain value");
  }

  void add_mocks(CLI::App& command) {
    command
        .add_option("--mocks", factory_.workspace.mocks,
                    "What stands in for activities and sources; by default FACTORY/mocks.json")
        ->type_name("FILE");
  }

  void add_pipeline_options(CLI::App& command) {
    add_factory_options(command);
    add_mocks(command);
    command.add_option("--factory-name", factory_.workspace.factory_name, "What pipeline().DataFactory gives")
        ->type_name("NAME");
    command.add_option("--now", factory_.now, "Start the clock at this time")->type_name("TIME");
    command.add_flag("--skip-waits", factory_.skips_waits, "Jump the clock over waits, polls and retry delays");
  }

  void add_run() {
    CLI::App& command = add_command("run", "Run a pipeline or a data flow",
                                    "  millrace run examples/split-rows colors\n"
                                    "  millrace run my-factory load_orders -p day=2024-05-01 --connect lake=/mnt/lake\n"
                                    "  millrace run my-factory load_orders --as-trigger daily --now 2024-05-02\n"
                                    "  millrace run my-factory --resume 3f2a91c0");
    add_pipeline_options(command);
    command.add_option("NAME", factory_.name, "A pipeline or a data flow");
    add_parameters(command);
    command.add_option("--params", factory_.parameters_file, "Parameters, as a JSON object; -p comes first")
        ->type_name("FILE");
    command.add_option("--resume", factory_.resume, "Go on from the activity at which this run failed")
        ->type_name("ID");
    command.add_option("--as-trigger", factory_.as_trigger, "Pass the parameters that this trigger would")
        ->type_name("NAME")
        ->excludes("--resume");
    command.add_option("--event", factory_.event, "That trigger's event: a file as CONTAINER/PATH, or JSON")
        ->needs("--as-trigger");
    command.add_flag("--fresh", factory_.workspace.is_fresh, "Work on a copy of DATA, and throw it away")
        ->excludes("--resume");
    add_spark_options(command);
    command.callback([&] { has_succeeded_ = run_command(factory_, settings_with_spark(command), console_); });
  }

  void add_backfill() {
    CLI::App& command =
        add_command("backfill", "Run the windows of a tumbling window trigger that are due, then exit",
                    "  millrace backfill examples/daily-sales store_a_daily --until 2021-01-03\n"
                    "  millrace backfill my-factory daily --rerun --from 2024-05-01 --until 2024-05-02");
    add_pipeline_options(command);
    command.add_option("TRIGGER", factory_.name, "A tumbling window trigger")->required();
    command.add_option("--until", factory_.until, "Run the windows that are due by then")
        ->type_name("TIME")
        ->required();
    command.add_option("--from", factory_.from, "Leave out those that start earlier")->type_name("TIME");
    command.add_flag("--rerun", factory_.reruns, "Run those that have succeeded too")->needs("--from");
    add_spark_options(command);
    command.callback([&] { has_succeeded_ = backfill_command(factory_, settings_with_spark(command), console_); });
  }

  void add_runs() {
    CLI::App& command = add_command("runs", "List the runs of pipelines, or show one",
                                    "  millrace runs my-factory --status Failed\n"
                                    "  millrace runs my-factory 3f2a91c0\n"
                                    "  millrace runs my-factory --prune 90");
    add_factory_options(command);
    command.add_option("ID", factory_.name, "A run's id, or its start");
    command.add_option("--pipeline", factory_.pipeline, "Only this pipeline's")->type_name("NAME");
    command.add_option("--status", factory_.status, "Only those with this status")
        ->check(
            CLI::IsMember({"Queued", "InProgress", "Succeeded", "Failed", "Canceling", "Cancelled"}, CLI::ignore_case));
    command.add_option("--limit", factory_.limit, "How many to list; by default 20, and 0 for all")
        ->check(CLI::Range(0, 1'000'000'000).description(""));
    command.add_option("--windows", factory_.trigger, "List this trigger's windows instead")->type_name("TRIGGER");
    command.add_flag("--cancel", factory_.cancels, "Cancel the run, and those that it started")->needs("ID");
    command.add_option("--prune", factory_.prune, "Forget the runs that ended earlier; finished windows stay finished")
        ->type_name("TIME|DAYS")
        ->excludes("ID", "--pipeline", "--status", "--limit", "--windows");
    command.callback([&] { runs_command(factory_, console_); });
  }

  void add_serve() {
    CLI::App& command = add_command("serve", "Serve the designer and Data Factory's REST API, and fire triggers",
                                    "  millrace serve my-factory --triggers");
    add_pipeline_options(command);
    command.add_option("--port", factory_.port, "By default 8642; 0 takes any that is free")
        ->check(CLI::Range(0, 65'535).description(""));
    command.add_option("--host", factory_.host, "The address to listen on; by default 127.0.0.1");
    command.add_flag("--triggers", factory_.starts_triggers, "Start the triggers whose runtimeState is Started");
    command.callback([&] { serve_command(factory_, settings_, console_); });
  }

  void add_preview() {
    CLI::App& command = add_command("preview", "Show the rows and types at one step of a flow; write nothing",
                                    "  millrace preview examples/split-rows colors --at listed");
    add_factory_options(command);
    command.add_option("FLOW", factory_.name, "A data flow")->required();
    add_parameters(command);
    add_mocks(command);
    command.add_option("--at", factory_.step, "A stream's name; by default, the last step")->type_name("STEP");
    command.add_option("--rows", factory_.rows, "How many rows to show; by default 20")->check(CLI::NonNegativeNumber);
    command.callback([&] { preview_command(factory_, settings_, console_); });
  }

  void add_check() {
    CLI::App& command = add_command("check", "Find the errors in a factory's definitions, without data",
                                    "  millrace check my-factory --execute\n"
                                    "  millrace check ARMTemplateForFactory.json --sarif > findings.sarif");
    add_factory_options(command);
    command.add_flag("--execute", check_.executes, "Also run each flow on generated rows, in memory");
    command.add_flag("--connections", check_.tries_connections, "Also contact each service and address that is bound");
    command.add_flag("--sarif", check_.as_sarif, "Report as SARIF on standard output")->excludes("--json");
    command.callback([&] { has_succeeded_ = check_command(factory_, check_, console_); });
  }

  void add_explain() {
    CLI::App& command = add_command("explain", "Show a flow's plan, and where each output column comes from",
                                    "  millrace explain examples/split-rows colors --analyze");
    add_factory_options(command);
    command.add_option("FLOW", factory_.name, "A data flow")->required();
    add_parameters(command);
    command.add_flag("--analyze", explain_.analyzes, "Run it for each step's rows, time and spill; write nothing");
    command.add_flag("--mermaid", explain_.as_mermaid, "Draw it as a Mermaid flowchart")->excludes("--json");
    command.callback([&] { explain_command(factory_, explain_, settings_, console_); });
  }

  void add_scaffold() {
    CLI::App& command = add_command("scaffold", "List what a run needs from outside, and make empty stand-ins",
                                    "  millrace scaffold my-factory load_orders -p day=2024-05-01\n"
                                    "  millrace scaffold my-factory --sql ../database");
    add_factory_options(command);
    command.add_option("NAME", factory_.name, "A pipeline or a data flow; by default, all");
    add_parameters(command);
    command.add_option("--sql", scaffold_.sql, "CREATE scripts, besides those in the factory's repository")
        ->check(CLI::ExistingPath)
        ->allow_extra_args(false)
        ->type_name("PATH");
    command.add_flag("--dry-run", scaffold_.only_lists, "Only list; make nothing");
    command.callback([&] { scaffold_command(factory_, scaffold_, settings_, console_); });
  }

  void add_sql() {
    CLI::App& command = add_command("sql", "Run SQL in a linked service's database, or in its stand-in",
                                    "  millrace sql my-factory warehouse 'SELECT TOP 5 * FROM dbo.orders'\n"
                                    "  millrace sql my-factory warehouse --file tables.sql");
    add_factory_options(command);
    command.add_option("SERVICE", factory_.name, "A linked service")->required();
    command.add_option("QUERY", sql_.text, "One statement, or a script; - is standard input");
    command.add_option("--file", sql_.file, "A file with the SQL")->excludes("QUERY")->type_name("FILE");
    add_parameters(command);
    command.callback([&] { sql_command(factory_, sql_, settings_, console_); });
  }

  void add_test() {
    CLI::App& command = add_command("test", "Run the tests of a factory's flows and pipelines",
                                    "  millrace test my-factory\n"
                                    "  millrace test my-factory my-factory/tests/orders.test --update\n"
                                    "  millrace test my-factory --coverage --junit tests.xml");
    WorkspaceOptions& options = factory_.workspace;
    command.add_option("FACTORY", options.factory, "A folder in Data Factory's Git layout, or a template")->required();
    command.add_option("TESTS", test_.paths, "Files and folders; by default FACTORY/tests");
    command.add_option("--only", test_.only, "Run the tests whose file or title holds this")->type_name("TEXT");
    command.add_flag("--update", test_.updates, "Rewrite the expectations that do not hold");
    command.add_flag("--coverage", test_.shows_coverage, "List the steps and activities that no test runs");
    command.add_option("--junit", test_.junit, "Also write the results as JUnit XML")->type_name("FILE");
    command.add_option("--data", options.data, "What `--- data` copies; by default FACTORY/data")->type_name("DIR");
    add_repeated(command, "--global", options.global_parameters, "KEY=VALUE", "Set a global parameter");
    add_mocks(command);
    command.callback([&] { has_succeeded_ = test_command(factory_, test_, settings_, console_); });
  }

  void add_init() {
    CLI::App& command =
        add_command("init", "Make a small factory with a test and a CI workflow", "  millrace init my-factory");
    command.add_option("FOLDER", factory_.name, "No file in it is overwritten")->required();
    command.callback([&] { init_command(factory_.name, console_); });
  }

  void add_eval() {
    CLI::App& command = add_command("eval", "Print the value of one expression",
                                    "  millrace eval \"addMonths(toDate('2024-01-31'), 1)\"\n"
                                    "  millrace eval --json \"split('red,blue', ',')\"\n"
                                    "  millrace eval --pipeline \"@concat('day=', utcNow('yyyy-MM-dd'))\"");
    // CLI11 would take an expression such as `-abs(1)` for an option.
    command.allow_extras();
    command.add_option("EXPR", eval_.expression, "A data flow expression");
    command.add_flag("--pipeline", eval_.is_pipeline, "It is in the @ language of pipelines");
    command.callback([&] {
      std::vector<std::string> extras = command.remaining();
      std::erase(extras, "--");
      if (extras.size() + command.count("EXPR") != 1) throw Error("bad-call", "eval takes one expression, in quotes");
      if (!extras.empty()) eval_.expression = extras.front();
      eval_command(eval_, console_);
    });
  }

  void add_completions() {
    CLI::App& command = *app_.add_subcommand("completions", "Print the script that completes commands in a shell");
    command.footer("Examples:\n  source <(millrace completions bash)");
    const CLI::Option* shell = command.add_option("SHELL")->check(CLI::IsMember({"bash", "zsh", "fish"}))->required();
    command.callback([this, shell] { console_.result(completion_script(shell->as<std::string>(), declared(app_))); });
  }

  JobSettings settings_;
  Console& console_;
  CLI::App app_{"Runs Data Factory pipelines and flows on one machine, and turns nested XML and JSON into flat tables.",
                "millrace"};
  ConvertRequest convert_;
  FactoryRequest factory_;
  CheckRequest check_;
  ExplainRequest explain_;
  ScaffoldRequest scaffold_;
  SqlRequest sql_;
  EvalRequest eval_;
  TestRequest test_;
  std::optional<std::string> spark_master_;
  std::vector<std::string> spark_settings_;
  std::optional<int> spark_socket_;
  bool has_succeeded_ = true;
};

}  // namespace

int run_command_line(std::vector<std::string> arguments, JobSettings settings, Console& console) {
  return CommandLine(std::move(settings), console).run(std::move(arguments));
}

}  // namespace millrace
