#include <regex>

#include "pipelines/one_activity.h"
#include "support/restless_cluster.h"

namespace millrace {
namespace {

using Files = std::map<std::string, std::string>;

constexpr std::string_view csv = R"("firstRowAsHeader": true, "escapeChar": "\"")";
constexpr std::string_view plain_csv = R"("firstRowAsHeader": true, "escapeChar": "\"", "rowDelimiter": "\n")";
constexpr std::string_view unquoted = R"("sink": {"formatSettings": {"quoteAllText": false}})";

constexpr std::string_view shop = R"(<shop id="s1">
  <item sku="a"><qty>1</qty><price cur="JPY">120.50</price><tag>x</tag><tag>y</tag></item>
  <item sku="b"><qty>2</qty><late>007</late></item>
</shop>)";

class Copy : public OneActivity {
 protected:
  /// Runs it in every way, none of which may change the files. Returns the output.
  Json expect_files(const std::string& settings, const Files& expected) {
    Json record;
    for (const JobSettings& job : settings_with_clusters()) {
      std::filesystem::remove_all(scratch.path("data/lake/box/out"));
      record = run("Copy", settings, {}, job);
      EXPECT_EQ(record["status"], "Succeeded") << printed;
      EXPECT_EQ(files_in("out"), expected) << "with morsels of " << job.resources.morsel_bytes;
    }
    return record["output"];
  }

  /// To one file of plain CSV.
  Json expect_table(const std::string& settings, const std::string& expected) {
    dataset("out", "DelimitedText", "out/t.csv", plain_csv);
    return expect_files(fmt::format("{}, {}", unquoted, settings), {{"t.csv", expected}});
  }

  void expect_failure(const std::string& settings, std::string_view message) {
    const Json record = run("Copy", settings);
    EXPECT_NE(error_of(record).find(message), std::string::npos) << printed;
    EXPECT_EQ(files_in("out"), Files());
  }

  /// Each of `columns` is `SOURCE>SINK[:TYPE]`. A source with a bracket or a dollar is a path.
  static std::string translator(const std::vector<std::string>& columns, std::string_view more = "") {
    Json json = Json::parse(fmt::format("{{{}}}", more));
    for (const std::string& column : columns) {
      std::smatch parts;
      std::regex_match(column, parts, std::regex("(.*)>([^:]*):?(.*)"));
      const auto side = [](const std::string& text) {
        return Json{{text.find_first_of("[$") == 0 ? "path" : "name", text}};
      };
      Json mapping = {{"source", side(parts[1])}, {"sink", side(parts[2])}};
      if (parts[3].length() > 0) mapping["sink"]["type"] = parts[3];
      json["mappings"].push_back(mapping);
    }
    return "\"translator\": " + json.dump();
  }
};

TEST_F(Copy, XmlBecomesTypedParquetWithDataFactorysOutput) {
  put("in/day/till.xml", shop);
  put("in/notes.txt", "no");
  dataset("in", "Xml", "in/");
  dataset("out", "Parquet", "out/");
  const Json output = run("Copy", R"("source": {"storeSettings": {"wildcardFileName": "*.xml"}}, )" +
                                      translator({"['@sku']>sku:String", "['qty']>qty:Int32", "['price']>price:Decimal",
                                                  "$['shop']['@id']>shop"},
                                                 R"("collectionReference": "$['shop']['item']")"))["output"];
  EXPECT_TRUE(says("no column takes `/shop/item/late`, `/shop/item/price/@cur`, `/shop/item/tag`")) << printed;
  const Files written = files_in("out");
  ASSERT_TRUE(written.contains("day/till.parquet")) << printed;
  const Json counts = {{"dataRead", shop.size()}, {"dataWritten", written.begin()->second.size()},
                       {"filesRead", 1},          {"filesWritten", 1},
                       {"rowsRead", 2},           {"rowsCopied", 2},
                       {"errors", Json::array()}};
  for (const auto& count : counts.items()) EXPECT_EQ(output[count.key()], count.value()) << count.key();
  EXPECT_EQ(output["executionDetails"][0]["sink"]["type"], "AzureBlobFS");

  dataset("in", "Parquet", "out/day/till.parquet");
  EXPECT_EQ(run("GetMetadata", R"("fieldList": ["structure"])")["output"]["structure"],
            Json::parse(R"([{"name": "sku", "type": "String"}, {"name": "qty", "type": "Int32"},
                            {"name": "price", "type": "Decimal"}, {"name": "shop", "type": "String"}])"));
  EXPECT_EQ(run("Lookup", R"("firstRowOnly": false)")["output"]["value"],
            Json::parse(R"([{"sku": "a", "qty": 1, "price": 120.5, "shop": "s1"},
                            {"sku": "b", "qty": 2, "price": null, "shop": "s1"}])"));
}

TEST_F(Copy, ACollectionWithNoListMapsEveryFieldOfEveryRecord) {
  put("in/a.xml", shop);
  put("in/b.xml", "<shop><item><other>1</other></item></shop>");
  put("in/c.xml", "<shop/>");
  dataset("in", "Xml", "in/");
  expect_table(R"("translator": {"collectionReference": "$.shop.item"})",
               "@sku,qty,price.@cur,price._value_,tag,late,other\n"
               "a,1,JPY,120.50,\"[\"\"x\"\",\"\"y\"\"]\",,\nb,2,,,,007,\n,,,,,,1\n");
  EXPECT_TRUE(says("no column takes `/shop/@id`")) << printed;
}

TEST_F(Copy, PathsReachIntoXml) {
  put("in/a.xml", shop);
  dataset("in", "Xml", "in/a.xml");
  const std::string items = R"("collectionReference": "$['shop']['item']")";
  expect_table(
      translator({"['price']>p", "['price']['@cur']>c", "['tag'][1]>t", "$['shop']['item'][1]['qty']>q"}, items),
      "p,c,t,q\n120.50,JPY,y,2\n,,,2\n");
  expect_table(translator({"['price']>p", "['tag']>t"}, items + R"(, "mapComplexValuesToString": true)"),
               R"(p,t
"{""@cur"":""JPY"",""_value_"":""120.50""}","[""x"",""y""]"
,
)");
  expect_table(translator({"['price']>p:Double"}, items + R"(, "mapComplexValuesToString": true)"), "p\n120.5\n\"\"\n");
  std::filesystem::remove_all(scratch.path("data/lake/box/out"));
  expect_failure(translator({"['_value_']['a']>t"}, items), "past the text of an element");
  expect_failure(translator({"['tag']>t"}, items), "`/shop/item/tag` has several values");
  expect_failure(translator({"$.shop.item[0]>n:Int32"}), "should be a plain value, but holds the element `qty`");
}

TEST_F(Copy, PathsReachIntoJson) {
  put("in/a.json", R"([{"id": 1, "o": {"k": [5, 6]}, "rows": [{"v": "a", "in": [{"w": 1}, {"w": 2}]}, {"v": "b"}]},
                       {"id": 2, "rows": []}, {"id": 3}])");
  dataset("in", "Json", "in/a.json");
  expect_table(translator({"$.id>id", "$.o>o", "$['o'].k[1]>k"}), "id,o,k\n1,\"{\"\"k\"\":[5,6]}\",6\n2,,\n3,,\n");
  expect_table(translator({"$.id>id", "v>v"}, R"("collectionReference": "$.rows")"), "id,v\n1,a\n1,b\n");
  expect_table(translator({"$.id>id", "w>w"}, R"("collectionReference": "$['rows'][0]['in']")"), "id,w\n1,1\n1,2\n");
  put("in/b.json", R"({"b": true, "f": 1.50, "o": {"n": 1}})");
  dataset("in", "Json", "in/b.json");
  expect_table(R"("translator": {})", "b,f,o.n\nTrue,1.50,1\n");
  EXPECT_EQ(run("Copy", translator({"$>all"}))["error"]["errorCode"], "bad-mapping");
  dataset("in", "Json", "in/a.json");
  expect_table(R"("translator": {"schemaMapping": {"$.id": "n"}})", "n\n1\n2\n3\n");
}

TEST_F(Copy, JsonStaysAsItIsWritten) {
  put("in/a.json", "[{\"a\": 1.50, \"b\": null, \"c\": {\"d\": [1, \"x\"]}},\n {\"a\": \"\\u00e9\"}]");
  dataset("in", "Json", "in/a.json");
  dataset("out", "Json", "out/", R"("encodingName": "UTF-8 without BOM")");
  expect_files("", {{"a.json", "{\"a\":1.50,\"b\":null,\"c\":{\"d\":[1,\"x\"]}}\n{\"a\":\"\\u00e9\"}\n"}});
  expect_files(R"("sink": {"formatSettings": {"filePattern": "arrayOfObjects"}}, )" +
                   translator({"$.a>$.n.a", "$.c>c", "$.b>$.n.b"}),
               {{"a.json",
                 "[\n{\"n\":{\"a\":1.50,\"b\":null},\"c\":{\"d\":[1,\"x\"]}},\n"
                 "{\"n\":{\"a\":\"\\u00e9\",\"b\":null},\"c\":null}\n]\n"}});
}

TEST_F(Copy, MalformedJsonIsNotPassedOn) {
  put("in/a.json", "{\"a\": 123456789012345678901234567890}\n{\"a\": tru}\n");
  dataset("in", "Json", "in/a.json");
  dataset("out", "Json", "out/");
  expect_failure("", "a.json:2: ");
}

TEST_F(Copy, TextIsSpeltAsDotNetSpellsIt) {
  put("in/a.csv",
      "s,n,b,t,d\n\"a,\"\"b\",\"12,000,000.0\",true,3/5/2018 1:07 PM,1.10\n\"\",,0,2024-01-02T03:04:05.5+01:00,\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  dataset("out", "DelimitedText", "out/t.csv", csv);
  expect_files(translator({"s>s", "n>n:Double", "b>b:Boolean", "t>t:DateTime", "d>d:Decimal"}),
               {{"t.csv",
                 "s,n,b,t,d\r\n\"a,\"\"b\",12000000,True,2018-03-05 13:07:00.0000000,1.10\r\n"
                 "\"\",,False,2024-01-02 02:04:05.5000000,\r\n"}});
}

TEST_F(Copy, FormatsAndCulturesApply) {
  put("in/a.csv", "t;n;b\n05.03.2018;1.234,5;true\n");
  dataset("in", "DelimitedText", "in/a.csv", R"("firstRowAsHeader": "true", "columnDelimiter": ";")");
  expect_table(
      R"("translator": {"typeConversion": true, "typeConversionSettings": {"treatBooleanAsNumber": true}, "mappings": [
      {"source": {"name": "t", "type": "DateTime", "format": "dd.MM.yyyy"}, "sink": {"type": "String", "format": "MMM d"}},
      {"source": {"name": "n", "culture": "de-DE"}, "sink": {"type": "Decimal", "precision": 8, "scale": 2}},
      {"source": {"ordinal": "3"}, "sink": {"type": "Boolean"}}]})",
      "t,n,b\nMar 5,1234.50,1\n");
}

TEST_F(Copy, OrdinalsAndLegacyMappingsChooseColumns) {
  put("in/a.csv", "title\n\nmore\n1,2\n");
  dataset("in", "DelimitedText", "in/a.csv");
  const std::string source = R"("source": {"formatSettings": {"skipLineCount": 2}})";
  expect_table(source, "Prop_0,Prop_1\n1,2\n");
  expect_table(source + R"(, "translator": {"columnMappings": "Prop_1: b, Prop_0: a"})", "b,a\n2,1\n");
  expect_table(source + R"-(, "translator": {"type": "Expression", "value": "@json('{\"mappings\": [)-"
                        R"-({\"source\": {\"ordinal\": 1}, \"sink\": {\"ordinal\": 2}},)-"
                        R"-({\"source\": {\"ordinal\": 2}, \"sink\": {\"ordinal\": 1}}]}')"})-",
               "Prop_1,Prop_0\n2,1\n");
}

TEST_F(Copy, AddsColumnsAndPartitions) {
  put("in/month=08/a.csv", "k\n1\n");
  put("in/month=08/_SUCCESS", "");
  dataset("in", "DelimitedText", "in/", csv);
  const std::string source = R"("source": {"storeSettings": {"enablePartitionDiscovery": true}, "additionalColumns": [
      {"name": "f", "value": "$$FILEPATH"}, {"name": "again", "value": "$$COLUMN:k"},
      {"name": "p", "value": {"value": "@pipeline().Pipeline", "type": "Expression"}}]})";
  expect_table(source, "k,month,f,again,p\n1,08,month=08/a.csv,1,one\n");
  expect_table(source + ", " + translator({"month>m:Int32", "again>a"}), "m,a\n8,1\n");
}

TEST_F(Copy, BehavioursChooseTheFiles) {
  put("in/a.csv", "x,y\n1,2\n3,4\n5,6\n");
  put("in/empty.csv", "x,y\n");
  put("in/sub/b.csv", "z,x\n7,8\n");
  dataset("in", "DelimitedText", "in/", csv);
  dataset("out", "DelimitedText", "out/", plain_csv);
  expect_files(std::string(unquoted),
               {{"a.csv", "x,y\n1,2\n3,4\n5,6\n"}, {"empty.csv", "x,y\n"}, {"sub/b.csv", "z,x\n7,8\n"}});
  expect_files(R"("sink": {"storeSettings": {"copyBehavior": "MergeFiles"}, "formatSettings":
      {"quoteAllText": false, "maxRowsPerFile": 2, "fileNamePrefix": "p", "fileExtension": ".csv"}})",
               {{"p_00000.csv", "x,y,z\n1,2,\n3,4,\n"}, {"p_00001.csv", "x,y,z\n5,6,\n8,,7\n"}});
  std::filesystem::remove_all(scratch.path("data/lake/box/out"));
  EXPECT_EQ(run("Copy", R"("sink": {"storeSettings": {"copyBehavior": "FlattenHierarchy"}})")["output"]["filesWritten"],
            3);
  for (const auto& [name, content] : files_in("out")) {
    EXPECT_TRUE(std::regex_match(name, std::regex(R"(data_[-0-9a-f]{36}_[-0-9a-f]{36}\.txt)"))) << name;
  }
}

TEST_F(Copy, WildcardsListsAndTimesChooseTheSources) {
  for (const std::string name : {"in/a.csv", "in/a1.csv", "in/a12.csv", "in/a*.csv", "in/s/a2.csv", "other/x1/a.csv"})
    put(name, name + "\n");
  dataset("in", "DelimitedText", "in/");
  const auto expect_chosen = [&](const std::string& store, const std::string& rows) {
    expect_table(R"("source": {"storeSettings": {)" + store + "}}", "Prop_0\n" + rows);
  };
  expect_chosen(R"("wildcardFileName": "a?.csv")", "in/a*.csv\nin/a.csv\nin/a1.csv\nin/s/a2.csv\n");
  expect_chosen(R"("wildcardFileName": "a^*.csv", "recursive": false)", "in/a*.csv\n");
  expect_chosen(R"("wildcardFolderPath": "oth*/x?")", "other/x1/a.csv\n");
  expect_chosen(R"("prefix": "in/a1")", "in/a1.csv\nin/a12.csv\n");
  put("list.txt", "\xEF\xBB\xBFs\\a2.csv \r\n\r\na.csv\ra.csv");
  expect_chosen(R"("fileListPath": "box/list.txt")", "in/s/a2.csv\nin/a.csv\n");
  const auto old = std::chrono::file_clock::from_sys(std::chrono::sys_days(std::chrono::year(2020) / 1 / 1));
  last_write_time(scratch.root() / "data/lake/box/in/a1.csv", old);
  expect_chosen(R"("modifiedDatetimeStart": "2020-01-01T00:00:00Z", "modifiedDatetimeEnd": "2020-01-02")",
                "in/a1.csv\n");
  EXPECT_EQ(expect_files(R"("source": {"storeSettings": {"modifiedDatetimeEnd": "2020-01-01"}})", {})["filesRead"], 0);
  put("list.txt", "../../secret");
  expect_failure(R"("source": {"storeSettings": {"fileListPath": "box/list.txt"}})", "leaves its container");
  dataset("in", "DelimitedText", "absent/");
  expect_failure("", "finds nothing at `absent`");
}

TEST_F(Copy, BadRowsFailItOrAreSkippedAndLogged) {
  put("in/a.csv", "k,n\na,1\nb,1.5\nc\nd,4,5\ne,\"1,5\"\nf,99999999999\ng,7.0\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  dataset("out", "DelimitedText", "out/t.csv");
  const std::string mapping = translator({"k>k", "n>n:Int32"});
  expect_failure(mapping, "a.csv:4: this row has 1 fields");
  const Json output =
      expect_table(mapping + R"(, "enableSkipIncompatibleRow": true, "logSettings": {"enableCopyActivityLog": true,
      "logLocationSettings": {"linkedServiceName": {"referenceName": "lake"}, "path": "box/logs"}})",
                   "k,n\na,1\ng,7\n");
  EXPECT_EQ(output["rowsRead"], 7);
  EXPECT_EQ(output["rowsSkipped"], 5);
  const std::string folder = output["logFilePath"];
  const std::string log = files_in(folder.substr(4, folder.size() - 5)).begin()->second;
  EXPECT_TRUE(std::regex_search(log, std::regex("^Timestamp,Level,OperationName,OperationItem,Message\n"
                                                ".*Warning,TabularRowSkip,\"b,1.5\",.*a.csv: `1.5` in column `n` does "
                                                "not convert to Int32\n.*,c,.*\n.*\"d,4,5\"")))
      << log;
  std::filesystem::remove_all(scratch.path("data/lake/box/out"));
  put("in/a.csv", "k,n\na,x\n");
  expect_failure(mapping, "a.csv: `x` in column `n` does not convert to Int32");
}

TEST_F(Copy, FloatsTakeNoSuffixAndDoNotOverflow) {
  put("in/a.csv", "n\n1d\n2.5F\n1e999\n1e50\n 3 \n4.\n-Infinity\nNaN\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  const std::string skipping = R"(, "enableSkipIncompatibleRow": true)";
  expect_table(translator({"n>n:Double"}) + skipping, "n\n1E+50\n3\n4\n-Infinity\nNaN\n");
  expect_table(translator({"n>n:Single"}) + skipping, "n\n3\n4\n-Infinity\nNaN\n");
}

TEST_F(Copy, DecimalsKeepTheirDigitsButNotTheirGrouping) {
  put("in/a.csv", "n\n\"1,000.50\"\n 2.10 \n3\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  expect_table(translator({"n>n:Decimal"}), "n\n1000.50\n2.10\n3\n");
}

TEST_F(Copy, TruncationCanBeForbidden) {
  put("in/a.csv", "n\n1.5\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  const std::string start =
      R"("translator": {"mappings": [{"source": {"name": "n", "type": "Double"}, "sink": {"type": "Int64"}}],
      "typeConversion": true, "typeConversionSettings": {"allowDataTruncation": )";
  dataset("out", "Parquet", "out/");
  expect_failure(start + "false}}", "does not convert to Int64");
  expect_table(start + "true}}", "n\n1\n");
}

TEST_F(Copy, MistakesInTheDefinitionAreNamed) {
  put("in/a.csv", "name\n1\n");
  dataset("in", "DelimitedText", "in/a.csv", csv);
  dataset("out", "Parquet", "out/");
  expect_failure(translator({"Name>n"}), "reads column `Name`, which the file lacks");
  expect_failure(translator({"name>n", "name>n"}), "two columns would be written as `n`");
  expect_failure(R"("source": {"additionalColumns": [{"name": "b", "value": "$$COLUMN:b"}]})", "reads column `b`");
  expect_failure(translator({"name>n:Int33"}), "there is no type `Int33`");
  expect_failure(translator({"$['name>n"}), "cannot read the path");
  expect_failure(R"("translator": {"columnFlattenSettings": {"a": 1}})",
                 "`columnFlattenSettings` of `translator` is not supported");
  dataset("out", "Binary", "out/");
  expect_failure("", "`in` is DelimitedText, but `out` is Binary");
  define("linkedService/sql", R"({"type": "AzureSqlDatabase"})");
  define("dataset/out", R"({"type": "AzureSqlTable", "linkedServiceName": {"referenceName": "sql"}})");
  expect_failure("", "names no table");
  dataset("out", "Parquet", "out/");
  EXPECT_EQ(run("Copy", R"("source": {"storeSettings": {"recursiv": true}})")["status"], "Succeeded");
  EXPECT_TRUE(says("did you mean `recursive`?"));
}

TEST_F(Copy, BytesAreMovedUntouched) {
  const Files files = {{".hidden", "\xFF"}, {"a.gz", "not gzip"}, {"s/empty", ""}};
  for (const auto& [name, content] : files) put("in/" + name, content);
  dataset("in", "Binary", "in/");
  dataset("out", "Binary", "in/");
  const std::string moves = R"("source": {"storeSettings": {"deleteFilesAfterCompletion": true}})";
  run("Copy", moves);
  EXPECT_EQ(files_in("in"), files);
  dataset("out", "Binary", "out/one");
  expect_failure(moves, "several files would be written to `one`");
  dataset("out", "Binary", "out/");
  const Json output = run("Copy", moves)["output"];
  EXPECT_EQ(output["filesWritten"], 3);
  EXPECT_FALSE(output.contains("rowsCopied"));
  EXPECT_EQ(files_in("out"), files);
  EXPECT_EQ(files_in("in"), Files());
}

TEST_F(Copy, BytesArePackedAndUnpacked) {
  put("in/a.txt", "one");
  put("in/s/.b", "two");
  const auto round_trip = [&](const std::string& type, const std::string& name, const std::string& source,
                              const Files& expected) {
    const std::string compression = R"("compression": {"type": ")" + type + "\"}";
    dataset("in", "Binary", "in/");
    dataset("out", "Binary", type + "/" + name, compression);
    run("Copy", "");
    dataset("in", "Binary", type + "/", compression);
    dataset("out", "Binary", "out/");
    expect_files(source, expected);
  };
  round_trip("GZip", "", "", files_in("in"));
  EXPECT_TRUE(files_in("GZip").at("a.txt.gz").starts_with("\x1F\x8B"));
  round_trip("ZipDeflate", "all.zip", "", {{"all.zip/a.txt", "one"}, {"all.zip/s/.b", "two"}});
  round_trip("TarGZip", "all.tgz", R"("source": {"formatSettings": {"compressionProperties":
      {"preserveCompressionFileNameAsFolder": false}}})",
             files_in("in"));
}

}  // namespace
}  // namespace millrace
