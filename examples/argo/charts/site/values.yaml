host: localhost
