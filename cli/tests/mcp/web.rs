//! The shop over Streamable HTTP, on loopback. The legacy one has sessions and streams; the modern one sends plain JSON.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::shop::Shop;

pub(crate) fn start(shop: Shop) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let shop = shop.clone();
            thread::spawn(move || answer(&shop, &stream));
        }
    });
    url
}

fn answer(shop: &Shop, mut stream: &TcpStream) -> Option<()> {
    let mut input = BufReader::new(stream);
    let head: Vec<_> =
        input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers: BTreeMap<_, _> = head.iter().filter_map(|line| line.split_once(": ")).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |len| len.parse().unwrap())];
    input.read_exact(&mut body).ok()?;
    let mut message: Value = serde_json::from_slice(&body).unwrap_or_else(|_| json!({}));
    message["headers"] = json!(headers);
    shop.folder.exists().then(|| shop.note("heard", &message))?;

    let session = format!("s{}", fs::read_to_string(shop.folder.join("session")).unwrap_or_default());
    let how = &message["params"]["arguments"]["how"];
    let stream_head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
    if how == "later" {
        return write!(stream, "{stream_head}id: {}\nretry: 1\ndata:\n\n", message["id"]).ok();
    }
    if let Some(id) = headers.get("last-event-id") {
        return write!(stream, "{stream_head}data: {{\"id\": {id}, \"result\": {{}}}}\n\n").ok();
    }
    let status = match message["method"].as_str() {
        None => "405 Method Not Allowed",
        _ if headers.get("mcp-session-id").is_some_and(|id| *id != session) => "404 Not Found",
        _ if how == "redirect" => "307 Temporary Redirect\r\nlocation: /mcp",
        _ if how == "missing" => "404 Not Found",
        _ if how == "drop" => return None,
        Some("initialize") if shop.is_modern => "400 Bad Request",
        _ if message.get("id").is_none() => "202 Accepted",
        _ if shop.is_modern => "200 OK\r\ncontent-type: application/json",
        _ => &format!("200 OK\r\ncontent-type: text/event-stream\r\nmcp-session-id: {session}"),
    };
    write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n").ok()?;
    status.starts_with("200").then_some(())?;
    shop.take(&message, &mut |line| {
        let framed =
            format!(": ping\r\n\r\nevent: message\r\ndata: {}\r\n\r\n", line.replacen(',', ",\rdata:", 1));
        _ = stream.write_all(if shop.is_modern { line } else { framed }.as_bytes());
    });
    let keeps_listening = message["method"] == "subscriptions/listen" && !shop.folder.join("brief").exists();
    if how == "hang" || keeps_listening {
        _ = input.read(&mut [0]);
        (how == "hang").then(|| shop.note("heard", json!({"method": "hung up"})));
    }
    Some(())
}
