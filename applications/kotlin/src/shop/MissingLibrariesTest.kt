package shop

import io.github.reliablestreams.StreamListener
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.boot.SpringBootVersion

/** Runs with Kotlin's standard library alone. Should a check let the shop start, it finds no server at port 0. */
class MissingLibrariesTest {

    @Test
    fun `a data class needs Jackson's module`() {
        val group = if (SpringBootVersion.getVersion().startsWith("3.")) "com.fasterxml" else "tools"

        assertThatThrownBy { startShop(0, TakesDataClasses::class.java) }
            .hasMessageContainingAll("shop.Event$", "$group.jackson.module:jackson-module-kotlin")
    }

    @Test
    fun `a suspend function needs reflection and the bridge to Reactor`() {
        assertThatThrownBy { startShop(0, Suspends::class.java) }
            .hasMessageContainingAll("Suspends.on", "kotlin-reflect", "kotlinx-coroutines-reactor")
    }

    class TakesDataClasses {
        @StreamListener("events")
        fun on(events: List<Event>) {}
    }

    class Suspends {
        @StreamListener("events")
        suspend fun on(event: String) {}
    }
}
