// Package e2e tests convgen's webhook against a real API server. It has only tests.
package e2e
