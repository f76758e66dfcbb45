#pragma once

#include <pugixml.hpp>

#include "pugixml_columns.h"

/// One of the shapes in xml_shapes.py.
struct Layout {
  const char* record;
  std::shared_ptr<arrow::Schema> schema;
  /// The columns with few values. A dictionary only slows the others.
  std::vector<std::string> dictionaries;
  void (*read)(pugi::xml_node record, Row row);
};

inline void read_reading(pugi::xml_node reading, Row row) {
  pugi::xml_attribute hint;  // Each search starts where the last one ended.
  const auto attribute = [&](const char* name) { return reading.attribute(name, hint).value(); };
  row.int64(attribute("id"))
      .text(attribute("station"))
      .text(attribute("city"))
      .timestamp(attribute("time"))
      .real(attribute("latitude"))
      .real(attribute("longitude"))
      .real(attribute("temperature"))
      .int32(attribute("humidity"))
      .real(attribute("pressure"))
      .text(attribute("status"))
      .boolean(attribute("verified"))
      .text(attribute("remark"));
}

inline void read_article(pugi::xml_node article, Row row) {
  row.int64(article.attribute("id").value())
      .text(article.child_value("title"))
      .text(article.child_value("author"))
      .text(article.child_value("section"))
      .date(article.child_value("published"))
      .int32(article.child_value("views"))
      .text(article.child_value("summary"))
      .text(article.child_value("body"));
}

inline void read_invoice_line(pugi::xml_node line, Row row) {
  const pugi::xml_node quantity = line.child("cbc:InvoicedQuantity");
  const pugi::xml_node delivery = line.child("cac:Delivery");
  const pugi::xml_node address = delivery.child("cac:Address");
  const pugi::xml_node item = line.child("cac:Item");
  const pugi::xml_node price = line.child("cac:Price").child("cbc:PriceAmount");
  row.int64(line.child_value("cbc:ID"))
      .text(line.child_value("cbc:Note"))
      .int32(quantity.child_value())
      .text(quantity.attribute("unitCode").value())
      .date(delivery.child_value("cbc:ActualDeliveryDate"))
      .text(address.child_value("cbc:CityName"))
      .text(address.child("cac:Country").child_value("cbc:IdentificationCode"))
      .text(item.child_value("cbc:Name"))
      .text(item.child("cac:SellersItemIdentification").child_value("cbc:ID"))
      .real(item.child("cac:ClassifiedTaxCategory").child_value("cbc:Percent"))
      .real(price.child_value())
      .text(price.attribute("currencyID").value());
}

inline Layout layout_named(std::string_view name) {
  using arrow::boolean, arrow::date32, arrow::float64, arrow::int32, arrow::int64, arrow::utf8;
  if (name == "attributes") {
    return {"reading",
            arrow::schema({{"id", int64()},
                           {"station", utf8()},
                           {"city", utf8()},
                           {"time", arrow::timestamp(arrow::TimeUnit::MICRO)},
                           {"latitude", float64()},
                           {"longitude", float64()},
                           {"temperature", float64()},
                           {"humidity", int32()},
                           {"pressure", float64()},
                           {"status", utf8()},
                           {"verified", boolean()},
                           {"remark", utf8()}}),
            {"station", "city", "temperature", "humidity", "status"},
            read_reading};
  }
  if (name == "text") {
    return {"article",
            arrow::schema({{"id", int64()},
                           {"title", utf8()},
                           {"author", utf8()},
                           {"section", utf8()},
                           {"published", date32()},
                           {"views", int32()},
                           {"summary", utf8()},
                           {"body", utf8()}}),
            {"section", "published"},
            read_article};
  }
  if (name == "nested") {
    return {"cac:InvoiceLine",
            arrow::schema({{"id", int64()},
                           {"note", utf8()},
                           {"quantity", int32()},
                           {"unit", utf8()},
                           {"delivered", date32()},
                           {"city", utf8()},
                           {"country", utf8()},
                           {"item", utf8()},
                           {"sku", utf8()},
                           {"tax", float64()},
                           {"price", float64()},
                           {"currency", utf8()}}),
            {"quantity", "unit", "delivered", "city", "country", "tax", "currency"},
            read_invoice_line};
  }
  throw std::runtime_error("unknown layout");
}
