BEGIN TRANSACTION;
CREATE TABLE activities (
  number INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  id TEXT NOT NULL,
  path TEXT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  type TEXT NOT NULL COLLATE NOCASE,
  linked_service TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  is_reused BOOLEAN NOT NULL DEFAULT 0,
  status TEXT NOT NULL COLLATE NOCASE,
  started TIME INTEGER NOT NULL,
  ended TIME INTEGER,
  input JSON TEXT,
  output JSON TEXT,
  is_withheld BOOLEAN NOT NULL DEFAULT 0,
  skips_dependents BOOLEAN NOT NULL DEFAULT 0,
  error JSON TEXT,
  user_properties JSON TEXT,
  rows_read INTEGER,
  rows_written INTEGER);
INSERT INTO "activities" VALUES(1,1,'d8f36c43-f034-41c9-94f5-73804406789c','Files have arrived','Files have arrived','Validation','',0,0,'Succeeded',17990742903168711,17990742903191305,'{"dataset":{"referenceName":"sales_xml","type":"DatasetReference","parameters":{"store":"store-a","folderPath":"2021/01/01"}},"childItems":true,"timeout":"0.00:00:02","sleep":1}','{"exists":true,"childItems":[{"name":"till-1.xml","type":"File"}]}',0,0,NULL,'{}',NULL,NULL);
INSERT INTO "activities" VALUES(2,2,'8889a825-d703-43bc-b238-85b3b10a2009','Files have arrived','Files have arrived','Validation','',0,0,'Succeeded',17990742903193752,17990742903195503,'{"dataset":{"referenceName":"sales_xml","type":"DatasetReference","parameters":{"store":"store-a","folderPath":"2021/01/02"}},"childItems":true,"timeout":"0.00:00:02","sleep":1}','{"exists":true,"childItems":[{"name":"till-1.xml","type":"File"}]}',0,0,NULL,'{}',NULL,NULL);
INSERT INTO "activities" VALUES(3,2,'bb971185-bf48-4640-b4bf-7895528d2765','XML to Parquet','XML to Parquet','Copy','',0,0,'Succeeded',17990742903196011,17990742903499216,'{"source":{"type":"XmlSource","storeSettings":{"type":"AzureBlobStorageReadSettings","recursive":true,"wildcardFileName":"*.xml"},"formatSettings":{"type":"XmlReadSettings","validationMode":"none","namespaces":true}},"sink":{"type":"ParquetSink","storeSettings":{"type":"AzureBlobFSWriteSettings"}},"translator":{"type":"TabularTranslator","collectionReference":"$[''dataset''][''record'']","mappings":[{"source":{"path":"[''@kind'']"},"sink":{"name":"kind","type":"String"}},{"source":{"path":"[''id'']"},"sink":{"name":"id","type":"Int64"}},{"source":{"path":"[''order_date'']"},"sink":{"name":"order_date","type":"DateTime"}},{"source":{"path":"[''customer_code'']"},"sink":{"name":"customer_code","type":"String"}},{"source":{"path":"[''product_code'']"},"sink":{"name":"product_code","type":"String"}},{"source":{"path":"[''unit_price'']"},"sink":{"name":"unit_price","type":"Decimal"}},{"source":{"path":"[''quantity'']"},"sink":{"name":"quantity","type":"Int32"}},{"source":{"path":"[''consumption_tax'']"},"sink":{"name":"consumption_tax","type":"Decimal"}}]}}','{"dataRead":337,"dataWritten":2042,"filesRead":1,"filesWritten":1,"sourcePeakConnections":1,"sinkPeakConnections":1,"rowsRead":1,"rowsCopied":1,"copyDuration":0,"throughput":11.198,"errors":[],"effectiveIntegrationRuntime":"millrace","usedDataIntegrationUnits":1,"usedParallelCopies":1,"executionDetails":[{"source":{"type":"AzureBlobStorage"},"sink":{"type":"AzureBlobFS"},"status":"Succeeded","start":"2027-01-04T14:51:30.3196880Z","duration":0}]}',0,0,NULL,'{}',1,1);
INSERT INTO "activities" VALUES(4,1,'8c45e59b-fa46-4ac5-96fe-401956939657','XML to Parquet','XML to Parquet','Copy','',0,0,'Succeeded',17990742903246928,17990742903527448,'{"source":{"type":"XmlSource","storeSettings":{"type":"AzureBlobStorageReadSettings","recursive":true,"wildcardFileName":"*.xml"},"formatSettings":{"type":"XmlReadSettings","validationMode":"none","namespaces":true}},"sink":{"type":"ParquetSink","storeSettings":{"type":"AzureBlobFSWriteSettings"}},"translator":{"type":"TabularTranslator","collectionReference":"$[''dataset''][''record'']","mappings":[{"source":{"path":"[''@kind'']"},"sink":{"name":"kind","type":"String"}},{"source":{"path":"[''id'']"},"sink":{"name":"id","type":"Int64"}},{"source":{"path":"[''order_date'']"},"sink":{"name":"order_date","type":"DateTime"}},{"source":{"path":"[''customer_code'']"},"sink":{"name":"customer_code","type":"String"}},{"source":{"path":"[''product_code'']"},"sink":{"name":"product_code","type":"String"}},{"source":{"path":"[''unit_price'']"},"sink":{"name":"unit_price","type":"Decimal"}},{"source":{"path":"[''quantity'']"},"sink":{"name":"quantity","type":"Int32"}},{"source":{"path":"[''consumption_tax'']"},"sink":{"name":"consumption_tax","type":"Decimal"}}]}}','{"dataRead":588,"dataWritten":2101,"filesRead":1,"filesWritten":1,"sourcePeakConnections":1,"sinkPeakConnections":1,"rowsRead":2,"rowsCopied":2,"copyDuration":0,"throughput":22.876,"errors":[],"effectiveIntegrationRuntime":"millrace","usedDataIntegrationUnits":1,"usedParallelCopies":1,"executionDetails":[{"source":{"type":"AzureBlobStorage"},"sink":{"type":"AzureBlobFS"},"status":"Succeeded","start":"2027-01-04T14:51:30.3248037Z","duration":0}]}',0,0,NULL,'{}',2,2);
INSERT INTO "activities" VALUES(5,3,'4f6f7cc9-80fc-4584-a043-ed8f3f72f751','Files have arrived','Files have arrived','Validation','',0,0,'TimedOut',17990742903536625,17990742923541657,'{"dataset":{"referenceName":"sales_xml","type":"DatasetReference","parameters":{"store":"store-a","folderPath":"2021/01/03"}},"childItems":true,"timeout":"0.00:00:02","sleep":1}','{"exists":false}',0,0,'{"errorCode":"timed-out","message":"pl-s/data/blob/store-a/sales/2021/01/03: dataset `sales_xml` was not ready within 2 seconds: it does not exist","failureType":"UserError","target":"Files have arrived","details":"pl-s/data/blob/store-a/sales/2021/01/03: error[timed-out]: dataset `sales_xml` was not ready within 2 seconds: it does not exist\n  note: in the activity `Files have arrived` of the pipeline `ingest_sales`, defined in pl-s/pipeline/ingest_sales.json\n  hint: if having no files is no fault, set `onTimeout` to Skip\n"}','{}',NULL,NULL);
INSERT INTO "activities" VALUES(6,3,'4db28eef-fdec-4ab5-8f83-21029bcaae6e','XML to Parquet','XML to Parquet','Copy','',0,0,'Skipped',17990742923542751,17990742923542751,NULL,NULL,0,0,NULL,NULL,NULL,NULL);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  pipeline TEXT NOT NULL COLLATE NOCASE,
  profile TEXT NOT NULL,
  group_id TEXT NOT NULL,
  is_latest BOOLEAN NOT NULL DEFAULT 1,
  parent_id TEXT NOT NULL,
  invoker_id TEXT NOT NULL,
  invoked_by JSON TEXT NOT NULL,
  trigger_time TIME INTEGER NOT NULL,
  parameters JSON TEXT NOT NULL,
  withheld_parameters JSON TEXT NOT NULL,
  annotations JSON TEXT,
  status TEXT NOT NULL COLLATE NOCASE,
  owner INTEGER,
  started TIME INTEGER NOT NULL,
  updated TIME INTEGER NOT NULL,
  ended TIME INTEGER,
  message TEXT NOT NULL DEFAULT '',
  return_value JSON TEXT);
INSERT INTO "runs" VALUES(1,'339eb108-678d-44e5-bba6-f435dc36600a','ingest_sales','','339eb108-678d-44e5-bba6-f435dc36600a',1,'','e0903def-920d-465e-904c-6849da9bce3c','{"id":"e0903def-920d-465e-904c-6849da9bce3c","name":"store_a_daily","invokedByType":"TumblingWindowTrigger"}',17990742903136215,'{"store":"store-a","windowStart":"2021-01-01T00:00:00Z"}','[]','[]','Succeeded',NULL,17990742903167114,17990742903528173,17990742903528173,'',NULL);
INSERT INTO "runs" VALUES(2,'3606efde-d1ec-438c-a58c-136506e14ba3','ingest_sales','','3606efde-d1ec-438c-a58c-136506e14ba3',1,'','578038cd-b15d-4413-890e-4fe95bdfd6fa','{"id":"578038cd-b15d-4413-890e-4fe95bdfd6fa","name":"store_a_daily","invokedByType":"TumblingWindowTrigger"}',17990742903139315,'{"store":"store-a","windowStart":"2021-01-02T00:00:00Z"}','[]','[]','Succeeded',NULL,17990742903192985,17990742903500308,17990742903500308,'',NULL);
INSERT INTO "runs" VALUES(3,'f8e39738-18cc-4ed4-be13-f72cf1c9ebcb','ingest_sales','','f8e39738-18cc-4ed4-be13-f72cf1c9ebcb',1,'','347834db-3f3d-4897-a3d6-22c4dcb21123','{"id":"347834db-3f3d-4897-a3d6-22c4dcb21123","name":"store_a_daily","invokedByType":"TumblingWindowTrigger"}',17990742903530016,'{"store":"store-a","windowStart":"2021-01-03T00:00:00Z"}','[]','[]','Failed',NULL,17990742903535983,17990742923543492,17990742923543492,'Operation on target Files have arrived failed: pl-s/data/blob/store-a/sales/2021/01/03: dataset `sales_xml` was not ready within 2 seconds: it does not exist',NULL);
CREATE TABLE trigger_runs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  profile TEXT NOT NULL,
  trigger TEXT NOT NULL COLLATE NOCASE,
  type TEXT NOT NULL,
  occasion TEXT NOT NULL,
  fired TIME INTEGER NOT NULL,
  properties JSON TEXT NOT NULL,
  pipelines JSON TEXT NOT NULL DEFAULT '{}',
  status TEXT NOT NULL COLLATE NOCASE,
  message TEXT NOT NULL DEFAULT '',
  UNIQUE (profile, trigger, occasion));
INSERT INTO "trigger_runs" VALUES(1,'e0903def-920d-465e-904c-6849da9bce3c','','store_a_daily','TumblingWindowTrigger','e0903def-920d-465e-904c-6849da9bce3c',17990742903136215,'{"windowStartTime":"2021-01-01T00:00:00Z","windowEndTime":"2021-01-02T00:00:00Z"}','{"ingest_sales":"339eb108-678d-44e5-bba6-f435dc36600a"}','Succeeded','');
INSERT INTO "trigger_runs" VALUES(2,'578038cd-b15d-4413-890e-4fe95bdfd6fa','','store_a_daily','TumblingWindowTrigger','578038cd-b15d-4413-890e-4fe95bdfd6fa',17990742903139315,'{"windowStartTime":"2021-01-02T00:00:00Z","windowEndTime":"2021-01-03T00:00:00Z"}','{"ingest_sales":"3606efde-d1ec-438c-a58c-136506e14ba3"}','Succeeded','');
INSERT INTO "trigger_runs" VALUES(3,'347834db-3f3d-4897-a3d6-22c4dcb21123','','store_a_daily','TumblingWindowTrigger','347834db-3f3d-4897-a3d6-22c4dcb21123',17990742903530016,'{"windowStartTime":"2021-01-03T00:00:00Z","windowEndTime":"2021-01-04T00:00:00Z"}','{"ingest_sales":"f8e39738-18cc-4ed4-be13-f72cf1c9ebcb"}','Failed','Operation on target Files have arrived failed: pl-s/data/blob/store-a/sales/2021/01/03: dataset `sales_xml` was not ready within 2 seconds: it does not exist');
CREATE TABLE windows (
  profile TEXT NOT NULL,
  trigger TEXT NOT NULL COLLATE NOCASE,
  starts INTEGER NOT NULL,
  ends INTEGER NOT NULL,
  status TEXT NOT NULL,
  owner INTEGER,
  trigger_run_id TEXT NOT NULL,
  PRIMARY KEY (profile, trigger, starts, ends)) WITHOUT ROWID;
INSERT INTO "windows" VALUES('','store_a_daily',16094592000000000,16095456000000000,'Succeeded',NULL,'e0903def-920d-465e-904c-6849da9bce3c');
INSERT INTO "windows" VALUES('','store_a_daily',16095456000000000,16096320000000000,'Succeeded',NULL,'578038cd-b15d-4413-890e-4fe95bdfd6fa');
INSERT INTO "windows" VALUES('','store_a_daily',16096320000000000,16097184000000000,'Failed',NULL,'347834db-3f3d-4897-a3d6-22c4dcb21123');
CREATE INDEX runs_by_pipeline ON runs (pipeline);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_group ON runs (group_id);
CREATE INDEX runs_by_parent ON runs (parent_id, invoker_id);
CREATE INDEX runs_by_owner ON runs (owner) WHERE owner IS NOT NULL;
CREATE INDEX activities_by_run ON activities (run);
CREATE INDEX windows_by_trigger_run ON windows (trigger_run_id);
CREATE INDEX windows_by_owner ON windows (owner) WHERE owner IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
