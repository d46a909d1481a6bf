//! Just enough of the DevTools protocol to click and type in headless Chromium.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The protocol takes descriptors 3 and 4. No host name resolves, so the page must work offline.
const COMMAND: &str = "exec timeout 300 chromium --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' \
    --window-size=1400,1000 --remote-debugging-pipe \"$@\" 3<&0 4>&1 >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let (profile, mut shell) = (TempDir::new().unwrap(), Command::new("sh"));
        shell.args(["-c", COMMAND, "sh", &format!("--user-data-dir={}", profile.path().display())]);
        // Chromium does not start its sandbox as root.
        shell.args((profile.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = Some(attached["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser
    }

    /// Fails on any exception in the page.
    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": params });
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = Vec::new();
            self.replies.read_until(0, &mut message).unwrap();
            assert_eq!(message.pop(), Some(0), "chromium stopped, or is not installed: run scripts/setup");
            let mut message: Value = serde_json::from_slice(&message).unwrap();
            assert!(
                message["method"] != "Runtime.exceptionThrown" && message["error"].is_null(),
                "{message}"
            );
            if message["id"] == 1 {
                return message["result"].take();
            }
        }
    }

    pub fn open(&mut self, file: &Path) {
        self.call("Page.navigate", json!({ "url": format!("file://{}", file.display()) }));
        self.eval("new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => done()))");
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let mut reply = self.call(
            "Runtime.evaluate",
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true }),
        );
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of every element that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let found = self.eval(&format!(
            "[...document.querySelectorAll({selector:?})].map(element => element.textContent)"
        ));
        serde_json::from_value(found).unwrap()
    }

    /// Where an element's middle is in the window, and its width.
    pub fn place(&mut self, selector: &str) -> [f64; 3] {
        let rect = format!("document.querySelector({selector:?}).getBoundingClientRect()");
        serde_json::from_value(
            self.eval(&format!(
                "(box => [box.x + box.width / 2, box.y + box.height / 2, box.width])({rect})"
            )),
        )
        .unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0.0);
    }

    /// Presses the mouse on an element, and lets go this far to the right.
    pub fn drag(&mut self, selector: &str, distance: f64) {
        let [x, y, _] = self.place(selector);
        for (kind, x) in [("mousePressed", x), ("mouseMoved", x + distance), ("mouseReleased", x + distance)]
        {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
    }

    /// Types into the element that has the focus, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": "Enter" }));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe closes, which `wait` does first.
        self.process.wait().ok();
    }
}
