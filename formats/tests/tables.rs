//! Site tables and traces as people save them give the figures of a clean one, or a message.

mod common;

use common::{EXPECTED, GRAPH, figures, read, warnings};
use fogcut_formats::units::{Dimension, parse};
use fogcut_formats::{Overrides, read_problem_with, write_sites};
use fogcut_solver::{Site, Sites};

const CLEAN: &str = "name,rate,capacity\n0042,1250,1572864\n東京,2.5,2147483648\n";

#[test]
fn every_way_of_saving_gives_the_same_sites() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let texts = [
        CLEAN,
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', ", "),
        &format!("\u{feff}{CLEAN}"),
        &format!("Gateways, by name\n\n{CLEAN},,\n\n"),
        &CLEAN.replace("\n東", "\nname,rate,capacity\n東"),
        &format!("{CLEAN}Total,1252.5,2149056512\n"),
        "sep=;\nname;rate;capacity\n0042;1.250;1.572.864\n東京;2,5;2 147 483 648\n",
        "name,rate,capacity\n0042,\"1,250\",\"1,572,864\"\n東京,2.5,2.147483648e9\n",
        " Name ,notes, RATE (kB/s),Capacity [MiB]\n0042,a,1.25,1.5\n東京,b,2.5 B/s,2 GiB\n",
        "name;rate in kbit/s;capacity_mib\n0042;10;1,5\n東京;0,02;2'048\n",
    ];
    for bytes in texts
        .iter()
        .map(|text| text.as_bytes().to_vec())
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_eq!(figures(&read(&bytes, "").unwrap()), EXPECTED, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_stray_quote_hides_no_row() {
    for (table, cause) in [
        ("name,rate,capacity,note\na,1,9,\"old cabinet\nb,2,9,ok\nc,3,9,ok\n", "row 2: a quote"),
        ("name,rate,capacity,note\r\na,1,9,\r\nb,2,9,\"", "row 3: a quote"),
        ("\"name,rate,capacity\na,1,9\n", "row 1: a quote"),
        (
            "name,rate,capacity,note\na,1,9,\"old\nb,2,9,ok\nc,3,9,\"new\n",
            "row 2, column 4 (\"note\"): a quote",
        ),
        ("name;rack;rate;capacity\ra;\"old;1 kB/s;9\rb;19\";2;9\r", "row 2, column 2 (\"rack\"): a quote"),
        ("name,rate,capacity\n\"a,1,9\n\"b,2,9\n", "row 2, column 1 (\"name\"): a quote"),
    ] {
        let message = read(table, "").unwrap_err().message;
        assert!(message.starts_with(cause), "{message}");
    }
    let notes = "name,rate,capacity,note\na,1,9,\"Mill Lane, 12,\nLeeds, LS1 4AP, UK\n\"\nb,2,9,19\" rack";
    assert_eq!(read(notes, "").unwrap().problem.sites().len(), 2);
}

#[test]
fn figures_above_the_header_are_warned_of() {
    let file = read("Fleet of 2026\nairport,1,9000\nname,rate,capacity\nzoo,2,9000\n", "").unwrap();
    assert!(warnings(&file).contains("skipped 1 row of figures above the header"), "{}", warnings(&file));
}

#[test]
fn a_fault_names_its_row_column_and_cause() {
    for (table, cause) in [
        (
            &b"name;rate;capacity\na;1,250;9\n"[..],
            "row 2, column 2 (\"rate\"): \"1,250\" could be 1.25 or 1250",
        ),
        (
            b"name,rate,capacity\na,1.250,9\nb,\"2,5\",9\n",
            "row 3, column 2 (\"rate\"): this cell uses another decimal mark",
        ),
        (b"name,rate,capacity\r\r\ra,1,9\rb,x,9\r", "row 5, column 2 (\"rate\"): \"x\" is not a number"),
        (b"name,rate,capacity\na,1,5,9\n", "row 2: the cell \"9\" is past the last column"),
        (
            b"name,rate,capacity\na,1,9\nb,1,9\na,1,9\n",
            "row 4, column 1 (\"name\"): site \"a\": an earlier site",
        ),
        (
            b"name,rate,capacity\na,1,9\nb,1,\n",
            "row 3, column 3 (\"capacity\"): site \"b\": it has no capacity",
        ),
        (b"name,rate,capacity\na,-1,9\n", "site \"a\": rate is -1"),
        (b"name,rate,capacity\na,NaN,9\n", "\"NaN\" is not a number"),
        (b"name,rate,capacity\na,1e-999,9\n", "too small"),
        (b"name,rate (mb/s),capacity\na,1,9\n", "could be bits (Mbit/s) or bytes (MB/s)"),
        (b"name,rate,capacity (sheep)\na,1,9\n", "unknown unit \"sheep\""),
        (b"name,rate,Rate,capacity\na,1,1,9\n", "columns 2 and 3 are both \"rate\""),
        (b"name,devices,capacity\na,1,9\n", "needs a device_rate"),
        (b"name,rate,capacity\nK\xf6ln,1,9\n", "row 2: this is not UTF-8 or UTF-16"),
        (b"name,rate,capacity\n", "no sites below the header"),
        (b"", "the table is empty"),
    ] {
        let message = read(table, "").unwrap_err().to_string();
        assert!(message.contains("sites.csv") && message.contains(cause), "{message}");
    }
    assert_eq!(figures(&read("name;rate;capacity\na;1,250;9\n", "decimal = ','").unwrap())[0].1, 1.25);
}

#[test]
fn the_mapping_that_an_error_shows_is_one_that_works() {
    let table = "Gateway,RAM (GiB),Cores,Uplink (Mbit/s),msgs/s\nmill,2,4,80,30\n";
    let message = read(table, "").unwrap_err().message;
    let document = read(table, message.split_once("in the problem:").unwrap().1).unwrap();
    assert_eq!(
        document.problem.sites().at(0),
        Site::new("mill", 30_000.0).capacity(2_147_483_648.0).cores(4.0).uplink(1e7)
    );
}

#[test]
fn a_mapping_may_add_a_unit_and_a_heading_may_be_in_lower_case() {
    let mapping = "columns = { capacity = 'RAM (GiB)', cores = 'cpu' }";
    let file = read("name,rate,RAM,cpu\na,1,2,500m\n", mapping).unwrap();
    assert_eq!(file.problem.sites().at(0), Site::new("a", 1.0).capacity(2_147_483_648.0).cores(0.5));
    assert!(
        read("name,rate,RAM (MiB),cpu\na,1,2,1\n", mapping).unwrap_err().message.contains("is mapped to")
    );
    assert_eq!(figures(&read("name,rate,capacity_gb\na,1,2\n", "").unwrap())[0].2, Some(2e9));
}

#[test]
fn a_forgotten_unit_is_warned_of() {
    let warnings = read("name,rate,capacity\na,1 MB/s,256\n", "").unwrap().warnings;
    assert!(warnings[0].message.contains("no site can host any operator"), "{warnings:?}");
}

#[test]
fn a_written_table_reads_back_and_holds_no_formula() {
    let sites = Sites::from_list([
        Site::new("=1+1", 1.125).capacity(0.1),
        Site::new("'@a,\"b\"", 1e-9).capacity(1e20).uplink(3.0),
    ])
    .unwrap();
    let mut table = Vec::new();
    write_sites(&mut table, &sites, None).unwrap();
    assert!(String::from_utf8_lossy(&table).contains("\n'=1+1,"));
    assert!(read(table, "").unwrap().problem.sites().iter().eq(sites.iter()));
}

#[test]
fn units_mean_what_the_manual_says() {
    use Dimension::{Rate, Size, Time};
    for (text, dimension, value) in [
        ("1 kB", Size, 1e3),
        ("1KB", Size, 1e3),
        ("1 KiB", Size, 1024.0),
        ("512Mi", Size, 536_870_912.0),
        ("8 Mbit/s", Rate, 1e6),
        ("8 Mbps", Rate, 1e6),
        ("8 Mb/s", Rate, 1e6),
        ("8 MBps", Rate, 8e6),
        ("60 kB/min", Rate, 1e3),
        ("250 ms", Time, 0.25),
    ] {
        assert!((parse(text, dimension).unwrap() / value - 1.0).abs() < 1e-15, "{text}");
    }
    for (text, dimension) in [
        ("1 mb/s", Rate),
        ("1 mbps", Rate),
        ("1 MBPS", Rate),
        ("1 gb", Size),
        ("1 MB", Rate),
        ("1,250 MB", Size),
        ("inf", Size),
    ] {
        assert!(parse(text, dimension).is_err(), "{text}");
    }
}

#[test]
fn a_heading_that_could_mean_something_else_is_neither_guessed_nor_misread() {
    let message = read("Gateway,Error rate,Messages,CPU %,RAM used (GiB),RAM (GiB)\nmill,1,1,1,1,2\n", "")
        .unwrap_err()
        .message;
    assert!(
        message.ends_with("name = \"Gateway\"\n    capacity = \"RAM (GiB)\"\n    rate = \"its heading\""),
        "{message}"
    );
    for heading in ["k msgs/s", "msgs/week", "msgs per 5 min"] {
        let mapping = format!("message_size = 1\ncolumns = {{ rate = {heading:?} }}");
        let message = read(format!("name,capacity,{heading}\nmill,9,6\n"), &mapping).unwrap_err().message;
        assert!(message.contains("unknown unit"), "{message}");
    }
}

/// A table that is large enough to be read in pieces, with one row of the caller's near its end.
fn large_table(odd_row: &str) -> String {
    let row = |site: usize| match site {
        39_000 => format!("{odd_row}\r\n"),
        20_000..20_010 => format!("\"gateway, {site}\",{site} kB/s,1000000000,5,\r\n"),
        _ => format!("gateway-{site},{site}.250,1000000000,,\r\n"),
    };
    format!("\u{feff}Fleet\r\nname,rate,capacity,uplink,note\r\n{}", (1..40_000).map(row).collect::<String>())
}

#[test]
fn a_large_table_reads_the_same_in_pieces_as_row_by_row() {
    let long_note = format!("noted,1,9,,\"{}\"", "a line of words\n".repeat(20_000));
    for (odd_row, expected) in [
        ("plain,1,9,,", Ok(39_999)),
        (&long_note, Ok(39_999)),
        ("Subtotal,77997.5,,,", Ok(39_998)),
        ("bad,x,9,,", Err("row 39002, column 2")),
        ("  padded ,1 kB/s,1234567890123456789, 7 ,", Ok(39_999)),
        ("'=name,1,9,,", Ok(39_999)),
        ("short,1,9", Ok(39_999)),
        ("short,1,9,\r\nlong,1,9,,,", Ok(40_000)),
        (",,,,", Ok(39_998)),
        ("name,rate,capacity,uplink,note", Ok(39_998)),
        (",5,9,,", Err("row 39002, column 1")),
        ("idle,,9,,", Err("neither a rate nor devices")),
        ("nan,1,9,NaN,", Err("row 39002, column 4")),
        ("shut,1,9,0,", Err("row 39002, column 4")),
        ("long,1,9,,,8", Err("past the last column")),
        ("gateway-7,1,9,,", Err("row 39002, column 1")),
        ("open,1,9,,\"quote", Err("row 39002: a quote")),
        ("comma,\"2,5\",9,,", Err("another decimal mark")),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("problem.toml"), format!("{GRAPH}sites = 'sites.csv'")).unwrap();
        // Lines that end in a bare carriage return cannot be split, and so are read one by one.
        let [one, several, unix] = [("\r", 1), ("\r\n", 3), ("\n", 2)].map(|(line_end, threads)| {
            let table = large_table(odd_row).replace("\r\n", line_end);
            std::fs::write(folder.path().join("sites.csv"), table).unwrap();
            let mut overrides = Overrides::default();
            overrides.threads = Some(threads);
            read_problem_with(folder.path().join("problem.toml"), &overrides)
        });
        let sites_of = |read: &Result<fogcut_formats::ProblemFile, fogcut_formats::Error>| {
            read.as_ref().map(|file| format!("{:?}", file.problem.sites())).map_err(Clone::clone)
        };
        assert!(sites_of(&unix) == sites_of(&several), "{expected:?}");
        match (one, several, expected) {
            (Ok(one), Ok(several), Ok(sites)) => {
                assert_eq!((one.problem.sites().len(), &one.warnings), (sites, &several.warnings));
                assert!(one.problem.sites().iter().eq(several.problem.sites().iter()));
            }
            (Err(one), Err(several), Err(cause)) => {
                assert!(one == several && one.message.contains(cause), "{one}")
            }
            (one, several, _) => panic!("{expected:?}: {:?}, {:?}", one.err(), several.err()),
        }
    }
}
