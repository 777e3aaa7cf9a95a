package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.github.reliablestreams.fixture.Conditions;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium, which reaches nothing but loopback. It is told where both programs are, and so fetches neither. */
final class Browser implements AutoCloseable {

    private final ChromeDriverService service;
    private final RemoteWebDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(find(
                        "CHROMIUM",
                        "chromium",
                        "google-chrome",
                        "chromium-browser",
                        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1280,1600");
        if (new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox"); // As root it won't start otherwise.
        }
        LoggingPreferences logs = new LoggingPreferences();
        logs.enable(LogType.BROWSER, Level.WARNING);
        options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(find("CHROMEDRIVER", "chromedriver"))
                .build();
        try {
            service.start();
            driver = new RemoteWebDriver(service.getUrl(), options, false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (WebDriverException e) {
            service.stop();
            throw e;
        }
    }

    RemoteWebDriver driver() {
        return driver;
    }

    void open(String address) {
        driver.get(address);
    }

    /** Leaves the page and its cookies, and returns what it complained of in the console. */
    List<String> leave() {
        driver.manage().deleteAllCookies();
        driver.get("about:blank");
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Waits for the first visible match of a selector. */
    WebElement find(String selector) {
        return Conditions.await(selector + " is visible")
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .until(() -> visible(selector), found -> !found.isEmpty())
                .get(0);
    }

    List<WebElement> visible(String selector) {
        return driver.findElements(By.cssSelector(selector)).stream()
                .filter(WebElement::isDisplayed)
                .toList();
    }

    void click(String selector) {
        eventually(() -> find(selector).click());
    }

    /** Waits until the visible text of a selector's matches has all these parts. */
    void sees(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).contains(parts));
    }

    String text(String selector) {
        return String.join(
                "\n", visible(selector).stream().map(WebElement::getText).toList());
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    void eventually(ThrowingRunnable assertion) {
        Conditions.await("the page")
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(assertion);
    }

    @Override
    public void close() {
        try (service) {
            driver.quit();
        } finally {
            // Closing the service leaves its process running.
            service.stop();
        }
    }

    private static File find(String variable, String first, String... others) {
        String chosen = System.getenv().getOrDefault(variable, "");
        Stream<String> names =
                chosen.isEmpty() ? Stream.concat(Stream.of(first), Stream.of(others)) : Stream.of(chosen);
        return names.flatMap(name -> name.contains("/")
                        ? Stream.of(new File(name))
                        : Stream.of(System.getenv("PATH").split(File.pathSeparator))
                                .map(folder -> new File(folder, name)))
                .filter(file -> file.isFile() && file.canExecute())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The dashboard's tests need " + first
                        + ". Run scripts/test, which installs it on Debian, or name its binary in " + variable + "."));
    }
}
