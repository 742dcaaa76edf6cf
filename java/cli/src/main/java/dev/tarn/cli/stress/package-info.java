/** The stress runner. It uses the public API only. */
@NullMarked
package dev.tarn.cli.stress;

import org.jspecify.annotations.NullMarked;
