#include "cli/completions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

/// In single quotes, as all three shells read them.
std::string in_quotes(std::string_view text) {
  std::string result = "'";
  for (const char symbol : text) result += symbol == '\'' ? std::string("'\\''") : std::string(1, symbol);
  return result + "'";
}

std::string choices_of(const DeclaredOption& option) { return fmt::to_string(fmt::join(option.choices, " ")); }

/// `pattern` matches the command's name, to which the script appends a space and the word before the cursor.
std::string bash_cases(const DeclaredCommand& command, const std::string& pattern) {
  std::string cases;
  std::vector<std::string> flags;
  std::vector<std::string> words;
  for (const DeclaredOption& option : command.options) {
    if (option.flags.empty()) std::ranges::copy(option.choices, std::back_inserter(words));
    for (const std::string& flag : option.flags) {
      flags.push_back(flag);
      if (option.takes_value) cases += fmt::format("    '{} {}') words='{}' ;;\n", pattern, flag, choices_of(option));
    }
  }
  for (const DeclaredCommand& inner : command.commands) words.push_back(inner.name);
  return cases + fmt::format("    '{} '*) [[ $2 == -* ]] && words='{}' || words='{}' ;;\n", pattern,
                             fmt::join(flags, " "), fmt::join(words, " "));
}

std::string bash_script(const DeclaredCommand& program) {
  std::string cases = bash_cases(program, "");
  for (const DeclaredCommand& command : program.commands) cases += bash_cases(command, command.name);
  return fmt::format(R"sh(_{0}() {{
  local command='' words=''
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  case "$command $3" in
{1}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{0} {0}
)sh",
                     program.name, cases);
}

std::string zsh_arguments(const DeclaredCommand& command) {
  std::string text = "_arguments";
  std::string operands = "_files";
  for (const DeclaredOption& option : command.options) {
    const std::string values = option.choices.empty() ? "_files" : "(" + choices_of(option) + ")";
    if (option.flags.empty()) operands = values;
    for (const std::string& flag : option.flags) {
      const std::string value = option.takes_value ? ":value:" + values : "";
      text += " \\\n      " + in_quotes(fmt::format("*{}[{}]{}", flag, option.description, value));
    }
  }
  return command.commands.empty() ? fmt::format("{} '*:operand:{}'", text, operands)
                                  : text + " ':command:{_describe command commands}'";
}

std::string zsh_script(const DeclaredCommand& program) {
  std::string commands;
  std::string cases;
  for (const DeclaredCommand& command : program.commands) {
    commands += fmt::format("    {}\n", in_quotes(command.name + ":" + command.description));
    cases += fmt::format("    {}) {} ;;\n", command.name, zsh_arguments(command));
  }
  return fmt::format(R"sh(#compdef {0}
_{0}() {{
  local -a commands=(
{1}  )
  if ((CURRENT == 2)); then
    {2}
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{3}  esac
}}
if [[ $funcstack[1] == _{0} ]]; then _{0} "$@"; else compdef _{0} {0}; fi
)sh",
                     program.name, commands, zsh_arguments(program), cases);
}

std::string fish_lines(const DeclaredCommand& command, const std::string& start) {
  std::string lines;
  for (const DeclaredOption& option : command.options) {
    if (option.flags.empty() && option.choices.empty()) continue;
    lines += start;
    for (const std::string& flag : option.flags)
      lines += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    if (option.takes_value && !option.flags.empty()) lines += " -r";
    if (!option.choices.empty()) lines += " -f -a " + in_quotes(choices_of(option));
    lines += fmt::format(" -d {}\n", in_quotes(option.description));
  }
  for (const DeclaredCommand& inner : command.commands)
    lines += fmt::format("{} -f -a {} -d {}\n", start, inner.name, in_quotes(inner.description));
  return lines;
}

std::string fish_script(const DeclaredCommand& program) {
  const std::string start = fmt::format("complete -c {} -n ", program.name);
  std::string script = fish_lines(program, start + "__fish_use_subcommand");
  for (const DeclaredCommand& command : program.commands)
    script += fish_lines(command, fmt::format("{}'contains -- {} (commandline -opc)[2]'", start, command.name));
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, const DeclaredCommand& program) {
  if (shell == "bash") return bash_script(program);
  return shell == "zsh" ? zsh_script(program) : fish_script(program);
}

}  // namespace millrace
