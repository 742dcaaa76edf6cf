/** Where blocks and handles were allocated, for reports of leaks. */
package dev.tarn.internal.sampling;
