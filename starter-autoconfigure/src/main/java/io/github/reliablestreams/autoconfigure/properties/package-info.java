/**
 * Turns the {@code reliable-streams.*} properties into the engine's settings.
 *
 * <p>Boot's relaxed names would take the streams {@code order:events} and {@code orderEvents} for one, so {@code
 * PropertyScanner} first sorts the properties by the exact stream name or listener id. {@code SettingsBinder} then has
 * Boot's {@code Binder} fill one record for each, and {@code SettingsValidator} checks it.
 *
 * <p>To add a property, add a component to its record and pass it on in {@code toSettings}. Its limits go in {@code
 * SettingsValidator}.
 */
@NullMarked
package io.github.reliablestreams.autoconfigure.properties;

import org.jspecify.annotations.NullMarked;
