const orders = `<?xml version="1.0" encoding="UTF-8"?>
<shop name="Riverside">
  <order id="1001">
    <placed>2024-04-01</placed>
    <customer><name>Aoki</name><town>Sendai</town></customer>
    <line sku="TEA-01"><quantity>2</quantity><price>4.50</price></line>
    <line sku="CUP-07"><quantity>1</quantity><price>12.00</price></line>
  </order>
  <order id="1002">
    <placed>2024-04-02</placed>
    <customer><name>Brandt</name><town>Bremen</town></customer>
    <line sku="TEA-03"><quantity>5</quantity><price>3.75</price></line>
  </order>
  <order id="1003">
    <placed>2024-04-02</placed>
    <customer><name>Costa</name><town>Porto</town></customer>
    <line sku="POT-02"><quantity>1</quantity><price>38.00</price></line>
    <line sku="TEA-01"><quantity>3</quantity><price>4.50</price></line>
    <note>Gift</note>
  </order>
</shop>
`;

/** For a newcomer who has no file at hand. */
export const sampleFile = () => new File([orders], 'orders.xml');
