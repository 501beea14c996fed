//! Real kinds of data in which nearly every line or record needs a verdict.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::corpus::random;

/// One kind of data.
pub struct Dense {
    /// What it is called in reports.
    pub name: &'static str,
    /// Whether it is read as JSON, as `--json` does.
    pub is_json: bool,
    /// The data.
    pub text: String,
    /// What must not be left in it.
    pub secrets: Vec<String>,
}

struct Maker {
    rng: Rng,
    secrets: Vec<String>,
}

/// Each kind, with `records` objects, lines or rows.
pub fn inputs(records: usize) -> Vec<Dense> {
    let kind = |name, is_json, make: &dyn Fn(&mut Maker, usize) -> String, [head, joint, tail]: [&str; 3]| {
        let mut maker = Maker { rng: Rng::with_seed(4), secrets: Vec::new() };
        let parts: Vec<_> = (0..records).map(|number| make(&mut maker, number)).collect();
        Dense { name, is_json, text: [head, &parts.join(joint), tail].concat(), secrets: maker.secrets }
    };
    let list = [
        "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
        ",\n",
        "\n    ],\n    \"kind\": \"List\"\n}\n",
    ];
    vec![
        kind("Secret YAML", false, &Maker::secret_yaml, ["", "---\n", ""]),
        kind("access logs with JWTs", false, &Maker::access_line, ["", "", ""]),
        kind("SQL dump", false, &Maker::insert, ["", "", ""]),
        kind("OTLP", true, &Maker::otlp, ["", "\n", "\n"]),
        kind("Kubernetes list", true, &Maker::pod, list),
    ]
}

impl Maker {
    fn planted(&mut self, secret: String) -> String {
        self.secrets.push(secret.clone());
        secret
    }

    fn password(&mut self) -> String {
        let password = random(&mut self.rng, 20);
        self.planted(password)
    }

    fn uuid(&mut self) -> String {
        let hex = format!("{:032x}", self.rng.u128(..));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    /// As `kubectl get secret -o yaml` prints it.
    fn secret_yaml(&mut self, number: usize) -> String {
        let (password, key) = (random(&mut self.rng, 24), random(&mut self.rng, 48));
        let url = format!("postgres://shop:{password}@db-{number}.shop.svc:5432/shop");
        let [key, password, url] =
            [key, password, url].map(|plain| self.planted(BASE64_STANDARD.encode(plain)));
        format!(
            "apiVersion: v1\ndata:\n  api-key: {key}\n  database-url: {url}\n  password: {password}\n  username: c2hvcA==\n\
             kind: Secret\nmetadata:\n  creationTimestamp: \"2026-03-09T02:14:07Z\"\n  labels:\n    \
             app.kubernetes.io/name: checkout\n  name: checkout-{number}\n  namespace: shop\n  \
             resourceVersion: \"{}\"\n  uid: {}\ntype: Opaque\n",
            self.rng.u32(..),
            self.uuid(),
        )
    }

    /// Nginx's combined format, with the `Authorization` header added.
    fn access_line(&mut self, number: usize) -> String {
        let claims =
            json!({"sub": self.uuid(), "iss": "https://id.example.com", "exp": 1_773_025_491 + number});
        let parts =
            [r#"{"alg":"HS256","typ":"JWT"}"#.to_owned(), claims.to_string(), random(&mut self.rng, 32)];
        let jwt = self.planted(parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join("."));
        format!(
            "10.4.1.{} - - [09/Mar/2026:02:14:07 +0000] \"GET /api/v2/orders/{number}?expand=items HTTP/1.1\" 200 {} \
             \"https://shop.example.com/cart\" \"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0\" \
             \"Bearer {jwt}\"\n",
            self.rng.u8(..),
            self.rng.u16(..),
        )
    }

    /// As `mysqldump` writes it, with several rows to a statement.
    fn insert(&mut self, number: usize) -> String {
        let row = |row: usize| {
            let id = 8 * number + row;
            format!("({id},'user{id}@example.com','{}','2026-03-09 02:14:07',1)", self.password())
        };
        let rows: Vec<_> = (0..8).map(row).collect();
        format!(
            "INSERT INTO `users` (`id`, `email`, `password`, `created_at`, `active`) VALUES {};\n",
            rows.join(",")
        )
    }

    /// One line of the collector's file exporter.
    fn otlp(&mut self, number: usize) -> String {
        let attribute = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
        let record = json!({
            "timeUnixNano": format!("1773025491{number:09}"),
            "severityText": "INFO",
            "body": {"stringValue": format!("settled order {number} in 41 ms")},
            "attributes": [
                attribute("http.request.method", "POST"),
                attribute("url.path", "/api/v2/orders"),
                attribute("server.address", "checkout.shop.svc"),
                attribute("db.password", &self.password()),
            ],
            "traceId": format!("{:032x}", self.rng.u128(..)),
            "spanId": format!("{:016x}", self.rng.u64(..)),
        });
        let resource = json!({"attributes": [attribute("service.name", "checkout")]});
        json!({"resourceLogs": [{"resource": resource, "scopeLogs": [{"scope": {}, "logRecords": [record]}]}]})
            .to_string()
    }

    /// An item of `kubectl get pods -o json`.
    fn pod(&mut self, number: usize) -> String {
        let variable = |name: &str, value: &str| json!({"name": name, "value": value});
        let container = json!({
            "name": "checkout",
            "image": format!("registry.example.com/shop/checkout@sha256:{:032x}{:032x}", self.rng.u128(..), self.rng.u128(..)),
            "env": [
                variable("LOG_LEVEL", "info"),
                variable("DB_HOST", "db.shop.svc"),
                variable("DB_PASSWORD", &self.password()),
                {"name": "API_TOKEN", "valueFrom": {"secretKeyRef": {"key": "token", "name": "checkout"}}},
            ],
            "resources": {"limits": {"cpu": "500m", "memory": "512Mi"}},
            "volumeMounts": [{"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": "kube-api-access", "readOnly": true}],
        });
        let pod: Value = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": format!("checkout-7c9d5b6f84-{number}"), "namespace": "shop", "uid": self.uuid()},
            "spec": {"containers": [container], "nodeName": "node-3", "restartPolicy": "Always"},
            "status": {"phase": "Running", "podIP": "10.4.1.17", "startTime": "2026-03-09T02:14:07Z"},
        });
        let indented =
            |line: &str| format!("        {}{line}", &line[..line.len() - line.trim_start().len()]);
        format!("{pod:#}").lines().map(indented).collect::<Vec<_>>().join("\n")
    }
}
