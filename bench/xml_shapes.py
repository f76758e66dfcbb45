"""Three kinds of XML, and the table that each should give. peers/pugixml_layouts.h reads the same three."""

from dataclasses import dataclass

import polars as pl

from bench.inputs import Layout
from bench.values import Values

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
CITIES = ["Oslo", "Zürich", "São Paulo", "Leeds", "大阪", "Kraków", "Austin", "Nairobi", "Pune", "Lyon"]


@dataclass(frozen=True)
class Field:
    column: str
    # Below the record, in Data Factory's names, joined by slashes.
    path: str
    # As a projection declares it.
    type: str


@dataclass(frozen=True)
class Shape:
    name: str
    layout: Layout
    root: str
    record: str
    fields: list[Field]


def reading_columns(values: Values) -> dict[str, pl.Series]:
    return {
        "id": values.serials(),
        "station": values.integers(100, 999),
        "city": values.choices(CITIES),
        "time": values.times("%Y-%m-%dT%H:%M:%S"),
        "latitude": values.decimals(1, 69, 5),
        "longitude": values.decimals(1, 179, 5),
        "temperature": values.decimals(0, 39, 1),
        "humidity": values.integers(5, 100),
        "pressure": values.decimals(960, 1049, 2),
        "status": values.choices(["ok", "ok", "ok", "stale", "calibrating"]),
        "verified": values.choices(["true", "false"]),
        "remark": values.sometimes(0.1, ' remark="' + values.words(1, 3) + " &amp; " + values.words(1, 3) + '"'),
    }


ATTRIBUTES = Shape(
    "attributes",
    Layout(
        "readings.xml",
        DECLARATION + "<readings>\n",
        '  <reading id="{id}" station="WS-{station}" city="{city}" time="{time}" latitude="{latitude}"'
        ' longitude="{longitude}" temperature="{temperature}" humidity="{humidity}" pressure="{pressure}"'
        ' status="{status}" verified="{verified}"{remark}/>\n',
        "</readings>\n",
        reading_columns,
    ),
    "readings",
    "reading",
    [
        Field("id", "@id", "long"),
        Field("station", "@station", "string"),
        Field("city", "@city", "string"),
        Field("time", "@time", "timestamp"),
        Field("latitude", "@latitude", "double"),
        Field("longitude", "@longitude", "double"),
        Field("temperature", "@temperature", "double"),
        Field("humidity", "@humidity", "integer"),
        Field("pressure", "@pressure", "double"),
        Field("status", "@status", "string"),
        Field("verified", "@verified", "boolean"),
        Field("remark", "@remark", "string"),
    ],
)


def article_columns(values: Values) -> dict[str, pl.Series]:
    quotation = values.sometimes(0.3, " &quot;" + values.words(2, 6) + "&quot; &amp;")
    summary = "\n    <summary><![CDATA[<p>" + values.words(8, 25) + "</p>]]></summary>"
    return {
        "id": values.serials(),
        "title": values.words(3, 10),
        "author": values.words(2, 2).str.to_titlecase(),
        "section": values.choices(["World", "Science", "Sport", "Culture", "Business", "Opinion"]),
        "published": values.times("%Y-%m-%d"),
        "views": values.integers(0, 250_000),
        "summary": values.sometimes(0.5, summary),
        "body": values.choices(CITIES) + ": " + values.words(20, 80) + quotation + " " + values.words(20, 80) + ".",
    }


TEXT = Shape(
    "text",
    Layout(
        "articles.xml",
        DECLARATION + "<articles>\n",
        """\
  <article id="{id}">
    <title>{title}</title>
    <author>{author}</author>
    <section>{section}</section>
    <published>{published}</published>
    <views>{views}</views>{summary}
    <body>{body}</body>
  </article>
""",
        "</articles>\n",
        article_columns,
    ),
    "articles",
    "article",
    [
        Field("id", "@id", "long"),
        Field("title", "title", "string"),
        Field("author", "author", "string"),
        Field("section", "section", "string"),
        Field("published", "published", "date"),
        Field("views", "views", "integer"),
        Field("summary", "summary", "string"),
        Field("body", "body", "string"),
    ],
)


def invoice_line_columns(values: Values) -> dict[str, pl.Series]:
    return {
        "id": values.serials(),
        "note": values.sometimes(0.2, "\n    <cbc:Note>" + values.words(3, 9) + "</cbc:Note>"),
        "unit": values.choices(["EA", "KGM", "LTR", "HUR"]),
        "quantity": values.integers(1, 500),
        "delivered": values.times("%Y-%m-%d"),
        "city": values.choices(CITIES),
        "country": values.choices(["NO", "CH", "BR", "GB", "JP", "PL", "US"]),
        "item": values.words(2, 5),
        "sku": values.integers(100_000, 999_999),
        "tax": values.choices(["0.0", "7.7", "19.0", "25.0"]),
        "currency": values.choices(["EUR", "USD", "JPY", "CHF"]),
        "price": values.decimals(0, 2000, 2),
    }


NESTED = Shape(
    "nested",
    Layout(
        "invoice.xml",
        DECLARATION + '<Invoice xmlns="urn:example:invoice" xmlns:cac="urn:example:aggregate"'
        ' xmlns:cbc="urn:example:basic">\n',
        """\
  <cac:InvoiceLine>
    <cbc:ID>{id}</cbc:ID>{note}
    <cbc:InvoicedQuantity unitCode="{unit}">{quantity}</cbc:InvoicedQuantity>
    <cac:Delivery>
      <cbc:ActualDeliveryDate>{delivered}</cbc:ActualDeliveryDate>
      <cac:Address>
        <cbc:CityName>{city}</cbc:CityName>
        <cac:Country><cbc:IdentificationCode>{country}</cbc:IdentificationCode></cac:Country>
      </cac:Address>
    </cac:Delivery>
    <cac:Item>
      <cbc:Name>{item}</cbc:Name>
      <cac:SellersItemIdentification><cbc:ID>SKU-{sku}</cbc:ID></cac:SellersItemIdentification>
      <cac:ClassifiedTaxCategory><cbc:Percent>{tax}</cbc:Percent></cac:ClassifiedTaxCategory>
    </cac:Item>
    <cac:Price><cbc:PriceAmount currencyID="{currency}">{price}</cbc:PriceAmount></cac:Price>
  </cac:InvoiceLine>
""",
        "</Invoice>\n",
        invoice_line_columns,
    ),
    "Invoice",
    "cac:InvoiceLine",
    [
        Field("id", "cbc:ID", "long"),
        Field("note", "cbc:Note", "string"),
        Field("quantity", "cbc:InvoicedQuantity/_value_", "integer"),
        Field("unit", "cbc:InvoicedQuantity/@unitCode", "string"),
        Field("delivered", "cac:Delivery/cbc:ActualDeliveryDate", "date"),
        Field("city", "cac:Delivery/cac:Address/cbc:CityName", "string"),
        Field("country", "cac:Delivery/cac:Address/cac:Country/cbc:IdentificationCode", "string"),
        Field("item", "cac:Item/cbc:Name", "string"),
        Field("sku", "cac:Item/cac:SellersItemIdentification/cbc:ID", "string"),
        Field("tax", "cac:Item/cac:ClassifiedTaxCategory/cbc:Percent", "double"),
        Field("price", "cac:Price/cbc:PriceAmount/_value_", "double"),
        Field("currency", "cac:Price/cbc:PriceAmount/@currencyID", "string"),
    ],
)

SHAPES = [ATTRIBUTES, TEXT, NESTED]


def by_first_step(fields: list[Field]) -> dict[str, list[Field]]:
    """Groups the fields by the first step of their paths, and takes that step off. A leaf's path becomes empty."""
    groups: dict[str, list[Field]] = {}
    for field in fields:
        step, _, rest = field.path.partition("/")
        groups.setdefault(step, []).append(Field(field.column, rest, field.type))
    return groups
