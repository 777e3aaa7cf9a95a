package io.github.reliablestreams.internal.database.inbox;

import static io.github.reliablestreams.internal.database.Table.INBOX;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.StreamAdminException;
import io.github.reliablestreams.internal.admin.InboxView;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.database.Database;
import io.github.reliablestreams.internal.database.Databases;
import io.github.reliablestreams.internal.method.Inbox;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionManager;

/** Gives listeners the inbox of their transaction's database, and purges the expired keys of each. */
public final class DatabaseInbox implements Inbox, InboxView, SmartLifecycle {

    private static final Log log = LogFactory.getLog(DatabaseInbox.class);

    private static final int KEYS_IN_A_PURGE = 500;
    private static final long BETWEEN_PURGES = SECONDS.toNanos(30);

    private final Databases databases;
    private final Scheduler scheduler;
    private final Set<Database> used = ConcurrentHashMap.newKeySet();

    private @Nullable Tasks purges;

    public DatabaseInbox(Databases databases, Scheduler scheduler) {
        this.databases = databases;
        this.scheduler = scheduler;
    }

    @Override
    public @Nullable Table tableFor(TransactionManager manager, Warning warning) {
        DataSource dataSource = databases.dataSourceOf(manager).orElse(null);
        if (Databases.choosesLate(dataSource)) {
            warning.give(
                    "a LazyConnectionDataSourceProxy lets the method's first statement choose the database, and the"
                            + " key would come before that",
                    "Give a replica to the proxy's setReadOnlyDataSource instead of routing to it. For tenants, leave"
                            + " the proxy out, and choose the tenant in a DeliveryInterceptor.");
            return null;
        }
        if (dataSource == null || !prepare(dataSource)) {
            warning.cannotHold();
            return null;
        }
        return new InboxKeys(dataSource, databases, this::noteUse, warning);
    }

    @Override
    public boolean find(byte[] sha256, boolean forget) {
        List<byte[]> digest = List.of(sha256);
        boolean found = false;
        try {
            for (Database database : databases.all()) {
                found |= database.ifItHas(INBOX, (jdbc, schema) -> {
                            InboxTable table = new InboxTable(jdbc, schema);
                            boolean has = table.hasAny(digest);
                            if (has && forget) {
                                table.remove(digest);
                            }
                            return has;
                        })
                        .orElse(false);
            }
        } catch (DataAccessException failure) {
            throw new StreamAdminException(
                    StreamAdminException.Reason.UNAVAILABLE,
                    "The inbox can't be reached. " + failure.getMessage(),
                    failure);
        }
        return found;
    }

    /** Deletes every key. It is for the test kit. */
    public void clear() {
        for (Database database : used) {
            database.ifItHas(INBOX, (jdbc, schema) -> new InboxTable(jdbc, schema).clear());
        }
    }

    @Override
    public synchronized void start() {
        if (purges == null) {
            purges = new Tasks(scheduler);
            used.forEach(this::startPurging);
        }
    }

    @Override
    public synchronized void stop() {
        if (purges != null) {
            purges.stop();
            purges = null;
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return purges != null;
    }

    /** Creates the table now if it can, and tells whether the database may be a supported one. */
    private boolean prepare(DataSource dataSource) {
        if (Databases.isRouting(dataSource)) {
            return true;
        }
        Database database = databases.behind(dataSource);
        try {
            if (!database.require(INBOX, null).isSupported()) {
                return false;
            }
        } catch (ConfigurationException missingTable) {
            throw missingTable;
        } catch (RuntimeException unreachable) {
            log.warn("The database can't be reached, so the inbox table is checked at the first message instead: "
                    + unreachable.getMessage());
        }
        noteUse(database);
        return true;
    }

    private void noteUse(Database database) {
        if (!used.contains(database)) {
            synchronized (this) {
                if (used.add(database)) {
                    startPurging(database);
                }
            }
        }
    }

    private synchronized void startPurging(Database database) {
        if (purges != null) {
            purges.loop("Purging expired idempotency keys from the inbox", () -> purge(database))
                    .wake();
        }
    }

    /** Takes one small step, and rests as long as that took if there is more to do. */
    private long purge(Database database) {
        long startedAt = scheduler.monotonicTime();
        boolean more = database.has(INBOX)
                && database.inTheBackground(
                                INBOX, (jdbc, schema) -> new InboxTable(jdbc, schema).purge(KEYS_IN_A_PURGE))
                        == KEYS_IN_A_PURGE;
        return more ? scheduler.monotonicTime() - startedAt : BETWEEN_PURGES;
    }
}
