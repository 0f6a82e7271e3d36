"""A folder of shards in, and its mirror out. Each shard goes through the ordinary pipeline, in a worker."""
