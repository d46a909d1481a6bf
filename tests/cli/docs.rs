//! Every `console` block of the manual is run, and must print the lines that it shows. A block with a file name after
//! its language is first written to that file.

use std::fs;
use std::path::Path;

use crate::Desk;

/// Each `$ ` line with the lines below it, in which `...` stands for any text.
fn commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let mut commands = Vec::<(_, Vec<_>)>::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => commands.push((command, Vec::new())),
            None => commands.last_mut().unwrap().1.push(line),
        }
    }
    commands
}

fn pages() -> Vec<std::path::PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|file| file.unwrap().path());
    docs.chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect()
}

#[test]
fn the_commands_print_what_the_manual_shows() {
    let mut count = 0;
    for path in pages() {
        let (desk, page) = (Desk::new(), fs::read_to_string(&path).unwrap());
        desk.ok(&format!("cp -r '{}/examples' .", env!("CARGO_MANIFEST_DIR")));
        for block in page.split("```").skip(1).step_by(2) {
            let (head, text) = block.split_once('\n').unwrap();
            head.split_once(' ').into_iter().for_each(|(_, name)| desk.write(name, text));
        }
        for (command, shown) in commands(&page) {
            let ran = desk.run(command);
            let printed = ran.err + &ran.out;
            let may_fail = shown.first().is_some_and(|line| line.starts_with("deadlock"));
            assert_eq!(ran.code, i32::from(may_fail), "{}: {command}\n{printed}", path.display());
            let mut rest = printed.as_str();
            for piece in shown.iter().flat_map(|line| line.split("...")) {
                let missing = || {
                    panic!("{}: {command}\ndoes not print {piece:?} in its place:\n{printed}", path.display())
                };
                rest = rest.split_once(piece.trim()).unwrap_or_else(missing).1;
            }
            count += 1;
        }
    }
    assert!(count > 20, "{count} commands");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read(&target).unwrap_or_else(|_| panic!("{}: {link}", path.display()));
            let has = |line: &str| line.starts_with('#') && anchor(line) == wanted;
            assert!(
                wanted.is_empty() || String::from_utf8_lossy(&text).lines().any(has),
                "{}: {link}",
                path.display()
            );
        }
    }
}
