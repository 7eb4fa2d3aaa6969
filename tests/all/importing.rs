//! Roads and footprints from GeoJSON and OpenStreetMap.

use std::fs;
use std::io::Write;

use glam::dvec2;
use hilltown::formats::ImportOptions;
use hilltown::geom::Outline;
use hilltown::project::{Imported, Project};
use hilltown::scene::{Dem, Feature, Fit, RoadClass, Structure, TerrainSource};
use hilltown::{Progress, Result};

use crate::support::*;

pub const GEOJSON: &str = r#"{"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}, "features": [
{"type": "Feature", "properties": {"WIDTH": "7,5 m", "Name": "=Hill St", "bridge": "no", "tags": {"highway": "primary"}},
 "geometry": {"type": "LineString", "coordinates": [[500020, 5400120, 3], [500220, 5400130, 4]]}},
{"type": "Feature", "properties": {"fit": "Flatten", "height": 11},
 "geometry": {"type": "Polygon", "coordinates": [[[500040, 5400040], [500060, 5400060], [500060, 5400040], [500040, 5400060], [500040, 5400040]]]}},
{"type": "Feature", "properties": {"kind": "pad", "base": 310},
 "geometry": {"type": "Polygon", "coordinates": [[[500100, 5400040], [500160, 5400040], [500160, 5400080], [500100, 5400040]]]}},
{"type": "Feature", "properties": null, "geometry": null},
{"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": "oops"}},
{"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [[600000, 5400120], [600100, 5400120]]}}]}"#;

/// The ways come before their nodes, as Overpass writes them. Node 9 lies far off the terrain.
/// `fixtures/corner.osm.pbf` holds the same, less the deleted way.
pub const OSM: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6">
 <way id="1"><nd ref="1"/><nd ref="2"/><nd ref="9"/><tag k="highway" v="secondary"/><tag k="lanes" v="3"/><tag k="name" v="A &amp; B"/></way>
 <way id="2"><nd ref="2"/><nd ref="3"/><tag k="highway" v="service"/><tag k="bridge" v="viaduct"/><tag k="layer" v="2"/></way>
 <way id="3"><nd ref="3"/><nd ref="4"/><tag k="highway" v="service"/><tag k="tunnel" v="building_passage"/></way>
 <way id="4"><nd ref="4"/><nd ref="1"/><tag k="highway" v="footway"/></way>
 <way id="5" action="delete"><nd ref="1"/><nd ref="3"/><tag k="highway" v="service"/></way>
 <way id="6"><nd ref="1"/><nd ref="2"/><nd ref="3"/></way>
 <way id="7"><nd ref="1"/><nd ref="4"/><nd ref="3"/></way>
 <way id="8"><nd ref="5"/><nd ref="6"/><nd ref="7"/><nd ref="5"/></way>
 <way id="10"><nd ref="5"/><nd ref="6"/><nd ref="404"/><nd ref="5"/><tag k="building" v="yes"/></way>
 <relation id="1"><member type="way" ref="6" role="outer"/><member type="way" ref="8" role="inner"/><member type="way" ref="7" role="outer"/>
  <tag k="type" v="multipolygon"/><tag k="building" v="school"/><tag k="building:levels" v="4"/></relation>
 <node id="1" lon="9.0005" lat="48.7535"/><node id="2" lon="9.0015" lat="48.7535"/>
 <node id="3" lon="9.0015" lat="48.7545"/><node id="4" lon="9.0005" lat="48.7545"/>
 <node id="5" lon="9.0008" lat="48.7538"/><node id="6" lon="9.0012" lat="48.7538"/><node id="7" lon="9.0010" lat="48.7541"/>
 <node id="9" lon="9.05" lat="48.7535"/>
</osm>"#;

struct Site {
    folder: tempfile::TempDir,
    project: Project,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dem = Dem { files: vec![write_dem(folder.path(), 10.0)], ..Dem::default() };
        Self { project: Project::new(TerrainSource::Dem(dem), &Progress::default()).unwrap(), folder }
    }

    fn import(&self, name: &str, bytes: impl AsRef<[u8]>, options: ImportOptions) -> Result<Imported> {
        let path = self.folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        Imported::read(&path, &self.project.terrain, options, &Progress::default())
    }
}

#[test]
fn geojson_properties_are_read_and_each_bad_feature_is_reported() {
    let Imported { features, report } = Site::new().import("a.GeoJSON", GEOJSON, ImportOptions::default()).unwrap();
    let [Feature::Road(road), Feature::House(house), Feature::Area(area)] = features.as_slice() else {
        panic!("{features:?}")
    };
    assert_eq!(
        (road.width, road.class, road.name.as_str(), road.points[0].onward),
        (Some(7.5), RoadClass::Primary, "=Hill St", Structure::Ground)
    );
    assert_eq!((house.fit, house.height, area.base), (Fit::Flatten, 11.0, Some(310.0)));
    assert_eq!(report.repaired.values().flatten().collect::<Vec<_>>(), ["feature 2"]);
    assert_eq!(report.left_out.values().flatten().count(), 3);
}

#[test]
fn exported_features_import_again_in_place() {
    let mut site = Site::new();
    site.import("a.geojson", GEOJSON, ImportOptions::default()).unwrap().add_to(&mut site.project.scene);
    let exported = fs::read(export(&site.project.build(), &site.folder.path().join("out.geojson"))).unwrap();
    let again = site.import("b.geojson", exported, ImportOptions::default()).unwrap();
    assert_eq!(
        (again.report.roads, again.report.buildings, again.report.areas, again.report.repaired.len()),
        (1, 1, 1, 0)
    );
    again
        .features
        .iter()
        .zip(site.project.scene.features())
        .for_each(|(new, (_, old))| assert_eq!(new.bounds(), old.bounds()));
}

#[test]
fn geojson_without_a_crs_is_in_degrees_or_gets_a_message() {
    let (site, line) = (Site::new(), |points: &str| format!(r#"{{"type": "LineString", "coordinates": {points}}}"#));
    let import = |points: &str, options| site.import("a.json", line(points), options);
    assert_near(
        import("[[9.0, 48.754], [9.002, 48.754]]", ImportOptions::default()).unwrap().features[0].bounds().min.x,
        500_000.0,
        0.001,
    );
    let projected = "[[500020, 5400120], [500220, 5400130]]";
    assert!(import(projected, ImportOptions::default()).err().unwrap().to_string().contains("no crs member"));
    let labelled = ImportOptions { source_crs: site.project.terrain.crs, ..ImportOptions::default() };
    assert_eq!(import(projected, labelled).unwrap().features[0].bounds().min, dvec2(500_020.0, 5_400_120.0));
    assert!(
        import("[[48.754, 9.0], [48.754, 9.002]]", ImportOptions::default())
            .err()
            .unwrap()
            .to_string()
            .contains("misses the terrain")
    );
}

#[test]
fn openstreetmap_gives_classes_structures_and_courtyards() {
    let site = Site::new();
    let Imported { features, report } = site.import("a.osm", OSM, ImportOptions::default()).unwrap();
    let [Feature::Road(main), Feature::Road(bridge), Feature::Road(passage), Feature::House(school)] =
        features.as_slice()
    else {
        panic!("{features:?}")
    };
    assert_eq!(
        (main.class, main.width, main.name.as_str(), main.points.len()),
        (RoadClass::Secondary, Some(9.75), "A & B", 3)
    );
    assert_eq!(
        (bridge.points[0].onward, bridge.layer, passage.points[0].onward),
        (Structure::Bridge, 2, Structure::Ground)
    );
    assert_eq!(main.points[1].at(), bridge.points[0].at());
    assert_eq!((school.height, Outline::from_rings(&school.outline).0.polygons[0].len()), (13.0, 2));
    assert_eq!(report.left_out.values().flatten().collect::<Vec<_>>(), ["way 10", "way 4"]);
    assert_eq!(
        site.import("a.osm", OSM, ImportOptions { paths: true, ..ImportOptions::default() }).unwrap().report.roads,
        4
    );

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(OSM.as_bytes()).and_then(|()| bzip.write_all(OSM.as_bytes())).unwrap();
    for (name, bytes) in [("a.osm.gz", gzip.finish()), ("a.osm.bz2", bzip.finish())] {
        assert_eq!(site.import(name, bytes.unwrap(), ImportOptions::default()).unwrap().features, features);
    }
    assert_eq!(
        site.import("a.osm.pbf", include_bytes!("../fixtures/corner.osm.pbf"), ImportOptions::default())
            .unwrap()
            .features,
        features
    );
}

#[test]
fn a_building_that_the_map_repeats_is_taken_once() {
    let outline = r#"<way id="6"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/>"#;
    let map =
        OSM.replace(r#"<member type="way" ref="7" role="outer"/>"#, "").replace(r#"<way id="6">"#, r#"<way id="66">"#);
    let map =
        map.replace("<relation", &format!(r#"{outline}</way>{outline}<tag k="building" v="yes"/></way><relation"#));
    let report = Site::new()
        .import(
            "a.osm",
            map.replace(r#"lon="9.0008" lat="48.7538""#, r#"lon="9.0011" lat="48.7536""#),
            ImportOptions::default(),
        )
        .unwrap()
        .report;
    assert_eq!(
        (report.buildings, &report.left_out["building: its multipolygon is taken instead"]),
        (1, &vec!["way 6".to_owned()])
    );
}

pub const UTM_32_BY_ESRI: &str = r#"PROJCS["ETRS_1989_UTM_Zone_32N",GEOGCS["GCS_ETRS_1989",DATUM["D_ETRS_1989",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",9.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;

/// One road in two parts, from an easting on.
pub fn write_shapefile(folder: &std::path::Path, west: f64) -> std::path::PathBuf {
    use shapefile::dbase::{FieldValue, Record, TableWriterBuilder};
    let path = folder.join("roads.shp");
    let table = TableWriterBuilder::new().add_numeric_field("BREITE".try_into().unwrap(), 8, 2);
    let part = |y: f64| [20.0, 220.0].map(|x| shapefile::PointZ::new(west + x, 5_400_000.0 + y, 9.0, 0.0)).to_vec();
    let mut record = Record::default();
    record.insert("BREITE".into(), FieldValue::Numeric(Some(25.0)));
    let line = shapefile::PolylineZ::with_parts(vec![part(50.0), part(150.0)]);
    shapefile::Writer::from_path(&path, table).unwrap().write_shape_and_record(&line, &record).unwrap();
    path
}

#[test]
fn a_shapefile_in_a_system_of_its_own_gives_its_parts_and_a_chosen_width() {
    let site = Site::new();
    let path = write_shapefile(site.folder.path(), 1234.0);
    fs::write(path.with_extension("PRJ"), UTM_32_BY_ESRI.replace("500000.0", "1234.0")).unwrap();
    let read = |options| Imported::read(&path, &site.project.terrain, options, &Progress::default());
    let choose = |name: &str| ImportOptions {
        width_attribute: Some(name.into()),
        attribute_unit: Some(hilltown::scene::HeightUnit::Foot),
        ..Default::default()
    };

    let features = read(choose("breite")).unwrap().features;
    let [Feature::Road(first), Feature::Road(second)] = features.as_slice() else { panic!("{features:?}") };
    assert_eq!(
        (first.width, first.points[0].at(), second.points[1].at()),
        (Some(7.62), UTM_ORIGIN + dvec2(20.0, 50.0), UTM_ORIGIN + dvec2(220.0, 150.0))
    );
    assert!(read(choose("largeur")).err().unwrap().to_string().contains("BREITE"));
    assert!(read(ImportOptions::default()).unwrap().report.notes[0].contains("BREITE"));
}

#[test]
fn geojson_and_osm_are_read_in_any_letter_case() {
    let (site, options) = (Site::new(), ImportOptions::default);
    let shapes = |imported: Result<Imported>| imported.unwrap().features.iter().map(Feature::paths).collect::<Vec<_>>();
    let loud = GEOJSON.to_uppercase().replace("NULL", "null").replace("500020", "\"500020,0\"");
    assert_eq!(shapes(site.import("a.json", loud, options())), shapes(site.import("b.json", GEOJSON, options())));
    let loud = OSM.to_uppercase().replace("&AMP;", "&amp;").replace("<?XML VERSION", "<?xml version");
    assert_eq!(shapes(site.import("a.osm", loud, options())), shapes(site.import("b.osm", OSM, options())));
}

#[test]
fn a_bare_multipolygon_takes_the_tags_of_its_outer_ways() {
    let map = OSM.replace(r#"<tag k="building" v="school"/><tag k="building:levels" v="4"/>"#, "");
    let map = ["6", "7", "8"].iter().fold(map, |map, id| {
        map.replace(&format!("<way id=\"{id}\">"), &format!(r#"<way id="{id}"><tag k="building" v="barn"/>"#))
    });
    let Imported { features, report } = Site::new().import("a.osm", map, ImportOptions::default()).unwrap();
    assert_eq!((report.buildings, features.last().unwrap().rings().len()), (1, 2));
}

#[test]
fn a_road_keeps_its_class_and_layer_through_geojson() {
    let mut site = Site::new();
    site.import("a.osm", OSM, ImportOptions::default()).unwrap().add_to(&mut site.project.scene);
    let exported = fs::read(export(&site.project.build(), &site.folder.path().join("out.geojson"))).unwrap();
    let again = site.import("b.geojson", exported, ImportOptions::default()).unwrap().features;
    let [Feature::Road(main), Feature::Road(bridge), ..] = again.as_slice() else { panic!("{again:?}") };
    assert_eq!((main.class, bridge.class, bridge.layer), (RoadClass::Secondary, RoadClass::Service, 2));
}
