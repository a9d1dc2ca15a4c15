"""Training, adapting and evaluating models. Serving never imports it."""
