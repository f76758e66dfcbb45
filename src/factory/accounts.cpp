#include "factory/accounts.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

constexpr auto file_store_types = std::to_array<std::string_view>(
    {"AzureBlobStorage", "AzureBlobFS", "AzureStorage", "AzureDataLakeStore", "AzureFileStorage", "FileServer",
     "AmazonS3", "AmazonS3Compatible", "GoogleCloudStorage", "OracleCloudStorage", "Hdfs", "Sftp", "FtpServer"});

constexpr std::array account_properties = {"accountName",  "url",  "serviceEndpoint",  "connectionString", "sasUri",
                                           "containerUri", "host", "dataLakeStoreUri", "serviceUrl"};

std::string account_in_address(std::string address) {
  address.erase(std::min(address.find('?'), address.size()));
  if (const std::size_t scheme = address.find("://"); scheme != std::string::npos) address.erase(0, scheme + 3);
  address.erase(0, address.rfind('@', address.find('/')) + 1);
  address.erase(address.find_last_not_of("/\\") + 1);
  const std::vector<std::string> labels = split_text(address, '.');
  const bool is_azure = labels.size() > 2 && (labels[1] == "blob" || labels[1] == "dfs" || labels[1] == "file");
  return is_azure ? labels[0] : address;
}

std::string account_in_connection_string(const std::string& text) {
  std::string account;
  for (const std::string& setting : split_text(text, ';')) {
    const std::string value = setting.substr(setting.find('=') + 1);
    if (setting.starts_with("accountname=")) return value;
    if (setting.starts_with("blobendpoint=")) account = account_in_address(value);
  }
  return account;
}

std::string account_in(const Json& properties, std::string_view name) {
  const Json& value = property(properties, name);
  if (text_property(value, "type") == "AzureKeyVaultSecret") {
    return ascii_lower(text_property(property(value, "store"), "referenceName") + "-" +
                       text_property(value, "secretName"));
  }
  const std::string text =
      ascii_lower(value.is_object() ? text_property(value, "value") : text_property(properties, name));
  return name == "connectionString" ? account_in_connection_string(text) : account_in_address(text);
}

}  // namespace

bool is_file_store(const Resource& service) {
  return std::ranges::any_of(file_store_types, [&](auto type) { return equal_ignoring_case(type, service.type()); });
}

std::string account_of(const Resource& service, const Json& parameters) {
  const Json context = {{"linkedService", parameters}};
  // One property at a time, so that a parameter which only a password uses needs no value.
  const auto evaluated = [&](const char* name) -> Json {
    return {{name, evaluate_in(service, property(property(service.properties, "typeProperties"), name), context)}};
  };
  for (const char* name : account_properties) {
    std::string account = account_in(evaluated(name), name);
    if (account.empty()) continue;
    // A share is not the blob store of the same account.
    if (service.type() == "AzureFileStorage") account += "-share-" + text_property(evaluated("fileShare"), "fileShare");
    return account;
  }
  return {};
}

}  // namespace millrace
