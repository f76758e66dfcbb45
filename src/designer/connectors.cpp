#include "designer/connectors.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/accounts.h"
#include "factory/databases.h"
#include "factory/json_access.h"

namespace millrace::designer {
namespace {

using enum ConnectorFamily;

constexpr std::string_view sql_settings = "server database userName password connectionString";
constexpr std::string_view server_settings = "server port database username password connectionString";
constexpr std::string_view web_settings = "url authenticationType userName password";

constexpr auto known_connectors = std::to_array<Connector>({
    {"AzureBlobFS", "Azure Data Lake Storage Gen2", files, "url accountKey", "AzureBlobFS", "fileSystem"},
    {"AzureBlobStorage", "Azure Blob Storage", files, "serviceEndpoint connectionString sasUri accountKey",
     "AzureBlobStorage", "container"},
    {"AzureFileStorage", "Azure Files", files, "connectionString fileShare accountKey", "AzureFileStorage"},
    {"AzureDataLakeStore", "Azure Data Lake Storage Gen1", files, "dataLakeStoreUri", "AzureDataLakeStore"},
    {"AmazonS3", "Amazon S3", files, "serviceUrl accessKeyId secretAccessKey", "AmazonS3", "bucketName"},
    {"AmazonS3Compatible", "Amazon S3 Compatible", files, "serviceUrl accessKeyId secretAccessKey",
     "AmazonS3Compatible", "bucketName"},
    {"GoogleCloudStorage", "Google Cloud Storage", files, "serviceUrl accessKeyId secretAccessKey",
     "GoogleCloudStorage", "bucketName"},
    {"FileServer", "File system", files, "host userId password", "FileServer"},
    {"Sftp", "SFTP", files, "host port userName password", "Sftp"},
    {"AzureSqlDatabase", "Azure SQL Database", database, sql_settings, "AzureSqlTable", "sqlReaderQuery", "AzureSql"},
    {"AzureSqlDW", "Azure Synapse Analytics", database, sql_settings, "AzureSqlDWTable", "sqlReaderQuery", "SqlDW"},
    {"AzureSqlMI", "Azure SQL Managed Instance", database, sql_settings, "AzureSqlMITable", "sqlReaderQuery", "SqlMI"},
    {"SqlServer", "SQL Server", database, sql_settings, "SqlServerTable", "sqlReaderQuery", "SqlServer"},
    {"AzurePostgreSql", "Azure Database for PostgreSQL", database, server_settings, "AzurePostgreSqlTable", "query",
     "AzurePostgreSql"},
    {"PostgreSqlV2", "PostgreSQL", database, server_settings, "PostgreSqlV2Table", "query", "PostgreSqlV2"},
    {"AmazonRedshift", "Amazon Redshift", database, "server port database username password", "AmazonRedshiftTable",
     "query", "AmazonRedshift"},
    {"AzureMySql", "Azure Database for MySQL", database, "connectionString password", "AzureMySqlTable", "query",
     "AzureMySql"},
    {"MySql", "MySQL", database, server_settings, "MySqlTable", "query", "MySql"},
    {"Oracle", "Oracle", database, "connectionString password", "OracleTable", "oracleReaderQuery", "Oracle"},
    {"Snowflake", "Snowflake", database, "connectionString password", "SnowflakeTable", "query", "Snowflake"},
    {"Odbc", "ODBC", database, "connectionString userName password", "OdbcTable", "query", "Odbc"},
    {"HttpServer", "HTTP", http, web_settings, "HttpServer"},
    {"RestService", "REST", rest, web_settings, "RestResource", "", "Rest"},
    {"AzureFunction", "Azure Function", function, "functionAppUrl functionKey"},
    {"AzureKeyVault", "Azure Key Vault", vault, "baseUrl"},
});

constexpr auto known_file_kinds = std::to_array<FileKind>({
    {"DelimitedText", "CSV / TSV", ".csv .tsv .psv .txt"},
    {"Parquet", "Parquet", ".parquet"},
    {"Json", "JSON", ".json .jsonl .ndjson"},
    {"Xml", "XML", ".xml", false},
    {"Excel", "Excel", ".xlsx .xlsm .xls"},
    {"Avro", "Avro", ".avro"},
    {"Orc", "ORC", ".orc"},
    {"Binary", "Binary", ""},
});

template <class Entry>
const Entry* entry_of_type(std::span<const Entry> entries, std::string_view type) {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return equal_ignoring_case(entry.type, type); });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Connector> connectors() { return known_connectors; }

Connector connector_of(const Resource& service) {
  if (const Connector* known = entry_of_type(connectors(), service.type())) return *known;
  if (is_database(service)) return {.family = database, .settings = server_settings, .key = "query"};
  return {.family = is_file_store(service) ? files : unknown};
}

Connector connector_of_dataset(const Factory& factory, const Resource& dataset) {
  for (const char* key : {"linkedServiceName", "sqlPool"}) {
    const Resource* service = referenced(factory, ResourceKind::linked_service, property(dataset.properties, key));
    if (service != nullptr) return connector_of(*service);
  }
  return {};
}

std::string_view family_name(ConnectorFamily family) {
  constexpr auto names =
      std::to_array<std::string_view>({"files", "database", "http", "rest", "function", "vault", "unknown"});
  return names.at(static_cast<std::size_t>(family));
}

std::span<const FileKind> file_kinds() { return known_file_kinds; }

const FileKind* find_file_kind(std::string_view type) { return entry_of_type(file_kinds(), type); }

const Resource* referenced(const Factory& factory, ResourceKind kind, const Json& reference) {
  try {
    return factory.find(kind, text_property(reference, "referenceName"));
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace millrace::designer
