#pragma once

#include "formats/input_format.h"

/// Files, and what is known of them, as they pass between the driver and tasks.
namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DocumentName, uri, local, prefix, attribute)

/// False for standard input and downloads, which only this process can open.
bool can_be_shared(const SourceFile& file);

/// These three give paths that hold in any current folder.
std::string path_for_task(const std::string& path);
InputFormat format_for_task(InputFormat format);
Json files_for_task(const SourceFiles& files);
SourceFiles files_of_task(const Json& json);

/// Fails unless each local file is on this machine, and is as the driver listed it.
void check_reachable(const SourceFiles& files);

/// Null stands for none.
Json outline_to_json(const std::shared_ptr<const Outline>& outline);
std::shared_ptr<const Outline> outline_from_json(const Json& json);

}  // namespace millrace
