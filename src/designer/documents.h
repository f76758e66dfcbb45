#pragma once

#include <memory>
#include <string>

#include "pipelines/workspace.h"

/// Definitions as the page edits them: the JSON text of their `properties`, with secrets masked. They travel as text so
/// that numbers keep their digits.
namespace millrace::designer {

/// `{"id", "name", "isReadOnly", "stamp", "resources": [{"kind", "name", "type", "folder", "isBroken"}]}`
Json list_documents(const Workspace& workspace);

/// Changes whenever a definition's file does, and reads none.
std::string stamp_of(const Factory& factory);

/// `{"kind", "name", "version", "text", "isReadOnly"}`
Json open_document(const Factory& factory, ResourceKind kind, const std::string& name);

/// Writes only if the file is still at `version`, which is empty for one that is gone.
/// `{"isSaved", "version", "text"}`, of the file as it then is.
Json save_document(const Factory& factory, ResourceKind kind, const std::string& name, const std::string& version,
                   const std::string& text);

/// Fails if the name is taken.
void create_document(const Workspace& workspace, ResourceKind kind, const std::string& name, const Json& properties);
void create_document_from_text(const Factory& factory, ResourceKind kind, const std::string& name,
                               const std::string& text);

/// `drafts` is a list of `{"kind", "name", "text"}`.
std::shared_ptr<const Workspace> with_page_drafts(std::shared_ptr<const Workspace> saved, const Json& drafts);

}  // namespace millrace::designer
