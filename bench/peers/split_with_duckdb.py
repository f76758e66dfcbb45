import sys

import duckdb

users = duckdb.read_csv(sys.argv[1], header=True, sep=",", all_varchar=True)
users.select("UserId, UserName, unnest(string_split(FavoriteColor, ',')) AS FavoriteColor").write_csv(sys.argv[2])
