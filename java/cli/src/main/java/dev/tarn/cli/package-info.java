/** The commands behind {@code ./tarn}. */
@NullMarked
package dev.tarn.cli;

import org.jspecify.annotations.NullMarked;
