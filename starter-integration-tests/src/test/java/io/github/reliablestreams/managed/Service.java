package io.github.reliablestreams.managed;

import io.github.reliablestreams.fixture.RedisNode;

/** The services in the manual's table, each with the limits that it is documented or reported to have. */
public enum Service {
    ELASTICACHE,
    ELASTICACHE_SERVERLESS,
    MEMORYDB,
    AZURE_MANAGED_REDIS,
    MEMORYSTORE,
    MEMORYSTORE_CLUSTER,
    REDIS_CLOUD,
    UPSTASH;

    private static final String PLACEHOLDER_REPLICA = "slave0:ip=0.0.0.0,port=0,state=online,offset=0,lag=0";

    private static final String VOLATILE_LRU = "maxmemory_policy:volatile-lru";

    /** Tells whether it evicts keys with an expiry unless it is told otherwise. */
    boolean evicts() {
        return this != MEMORYDB && this != UPSTASH;
    }

    public Imitation before(RedisNode server) {
        Imitation service = new Imitation(server);
        if (evicts()) {
            service.withInfo("memory", "used_memory:1000000", VOLATILE_LRU);
        }
        return switch (this) {
            case ELASTICACHE -> service.without("CONFIG");
            case ELASTICACHE_SERVERLESS ->
                service.refusing(words -> words.size() > 3999, "ERR too many arguments")
                        .without("CONFIG", "MEMORY", "WAIT", "SELECT")
                        .withKeysOfAtMost(4096)
                        .asCluster()
                        .withStrictScripts()
                        .needing("send.wait-for-replicas", "0")
                        .needing("defaults.stream.max-length", "100000");
            case MEMORYDB -> service.without("CONFIG").asCluster().needing("send.wait-for-replicas", "0");
            case AZURE_MANAGED_REDIS ->
                enterprise(service).hashingByLastTag().asCluster().withStrictScripts();
            case MEMORYSTORE ->
                service.refusing(words -> words.get(0).matches("CONFIG|CLIENT"), "NOPERM this user has no permissions");
            case MEMORYSTORE_CLUSTER ->
                service.refusing(words -> words.get(0).equals("CONFIG"), "NOPERM this user has no permissions")
                        .asCluster();
            case REDIS_CLOUD ->
                enterprise(service)
                        .without("WAIT", "CLUSTER")
                        .hashingByLastTag("DEL", "EXISTS", "MGET")
                        .withStrictScripts()
                        .needing("send.wait-for-replicas", "0");
            case UPSTASH ->
                service.withInfo("replication")
                        .withInfo("persistence")
                        .answering("CONFIG", "{}")
                        .withPendingLimit(1000);
        };
    }

    private static Imitation enterprise(Imitation service) {
        return service.refusing(words -> words.get(0).equals("CONFIG"), "ERR Unsupported CONFIG parameter")
                .withInfo("replication", "role:master", "connected_slaves:1", PLACEHOLDER_REPLICA);
    }
}
