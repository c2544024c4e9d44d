#include "detour_peer.h"

#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

struct detour_peer {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    std::vector<dtPolyRef> corridor;
    std::vector<float> corners;
};

namespace {

constexpr size_t SIDES = DT_VERTS_PER_POLYGON;
constexpr unsigned short NO_INDEX = 0xFFFF;

using vertex = std::array<float, 3>;
using edge = std::pair<int, int>;
using polygon = std::vector<int>;

struct floor_plan {
    std::vector<vertex> vertices;
    std::vector<polygon> polygons; // clockwise; empty once merged into another
    std::map<edge, size_t> owners; // of the edges that are not walls
};

floor_plan read_triangles(const float *corners, const unsigned *walls, size_t triangles) {
    floor_plan plan;
    std::map<vertex, int> numbers;
    for (size_t t = 0; t < triangles; t++) {
        polygon ring;
        for (const float *p = corners + 9 * t; p < corners + 9 * t + 9; p += 3) {
            auto found = numbers.emplace(vertex{p[0], p[1], p[2]}, numbers.size());
            if (found.second) {
                plan.vertices.push_back(found.first->first);
            }
            ring.push_back(found.first->second);
        }
        for (int i = 0; i < 3; i++) {
            if (!(walls[t] >> i & 1)) {
                plan.owners[{ring[(i + 1) % 3], ring[i]}] = t;
            }
        }
        plan.polygons.emplace_back(ring.rbegin(), ring.rend());
    }
    return plan;
}

bool is_convex(const floor_plan &plan, const polygon &ring) {
    for (size_t i = 0; i < ring.size(); i++) {
        const vertex &a = plan.vertices[ring[i]];
        const vertex &b = plan.vertices[ring[(i + 1) % ring.size()]];
        const vertex &c = plan.vertices[ring[(i + 2) % ring.size()]];
        if ((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0]) > 0) {
            return false;
        }
    }
    return true;
}

// The ring from `first` on, without its last vertex.
void append_from(polygon &joined, polygon ring, int first) {
    std::rotate(ring.begin(), std::find(ring.begin(), ring.end(), first), ring.end());
    joined.insert(joined.end(), ring.begin(), ring.end() - 1);
}

void merge_across(floor_plan &plan, edge shared) {
    size_t kept = plan.owners.at(shared);
    size_t gone = plan.owners.at({shared.second, shared.first});
    polygon joined;
    append_from(joined, plan.polygons[kept], shared.second);
    append_from(joined, plan.polygons[gone], shared.first);
    if (kept == gone || joined.size() > SIDES || !is_convex(plan, joined)) {
        return;
    }
    for (size_t i = 0; i < joined.size(); i++) {
        auto owner = plan.owners.find({joined[i], joined[(i + 1) % joined.size()]});
        if (owner != plan.owners.end()) {
            owner->second = kept;
        }
    }
    plan.polygons[kept] = joined;
    plan.polygons[gone].clear();
}

void merge_polygons(floor_plan &plan) {
    std::vector<std::pair<float, edge>> edges;
    for (const auto &owner : plan.owners) {
        const vertex &a = plan.vertices[owner.first.first];
        const vertex &b = plan.vertices[owner.first.second];
        if (owner.first.first < owner.first.second) {
            edges.emplace_back(-std::hypot(a[0] - b[0], a[2] - b[2]), owner.first);
        }
    }
    std::sort(edges.begin(), edges.end());
    for (const auto &longest : edges) {
        merge_across(plan, longest.second);
    }
}

// For each polygon, its vertices and then its neighbours.
std::vector<unsigned short> polygon_table(const floor_plan &plan) {
    std::vector<unsigned short> numbers;
    unsigned short count = 0;
    for (const polygon &ring : plan.polygons) {
        numbers.push_back(ring.empty() ? NO_INDEX : count++);
    }
    std::vector<unsigned short> table(2 * SIDES * count, NO_INDEX);
    for (size_t p = 0; p < plan.polygons.size(); p++) {
        const polygon &ring = plan.polygons[p];
        for (size_t i = 0; i < ring.size(); i++) {
            unsigned short *row = &table[2 * SIDES * numbers[p]];
            auto other = plan.owners.find({ring[(i + 1) % ring.size()], ring[i]});
            row[i] = ring[i];
            row[SIDES + i] = other == plan.owners.end() ? NO_INDEX : numbers[other->second];
        }
    }
    return table;
}

// Sets the bounds and the cell.
std::vector<unsigned short> quantise(const floor_plan &plan, dtNavMeshCreateParams &params) {
    for (int axis = 0; axis < 3; axis++) {
        params.bmin[axis] = params.bmax[axis] = plan.vertices[0][axis];
        for (const vertex &v : plan.vertices) {
            params.bmin[axis] = std::min(params.bmin[axis], v[axis]);
            params.bmax[axis] = std::max(params.bmax[axis], v[axis]);
        }
        params.cs = params.ch =
            std::max(params.cs, (params.bmax[axis] - params.bmin[axis]) / 60000);
    }
    std::vector<unsigned short> cells;
    for (const vertex &v : plan.vertices) {
        for (int axis = 0; axis < 3; axis++) {
            cells.push_back(std::lround((v[axis] - params.bmin[axis]) / params.cs));
        }
    }
    return cells;
}

} // namespace

detour_peer *detour_create(const float *corners, const unsigned *walls, size_t triangles) {
    floor_plan plan = read_triangles(corners, walls, triangles);
    if (plan.vertices.size() >= NO_INDEX || triangles >= DT_EXT_LINK) {
        return nullptr;
    }
    merge_polygons(plan);
    dtNavMeshCreateParams params = {};
    std::vector<unsigned short> cells = quantise(plan, params);
    std::vector<unsigned short> table = polygon_table(plan);
    size_t count = table.size() / (2 * SIDES);
    std::vector<unsigned short> flags(count, 1);
    std::vector<unsigned char> areas(count, 0);
    params.verts = cells.data();
    params.vertCount = plan.vertices.size();
    params.polys = table.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = count;
    params.nvp = SIDES;
    params.walkableHeight = 2;
    params.walkableClimb = 0.5f;
    params.buildBvTree = true;
    unsigned char *data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&params, &data, &size)) {
        return nullptr;
    }
    auto *peer = new detour_peer;
    peer->mesh.init(data, size, DT_TILE_FREE_DATA);
    const dtNavMesh &mesh = peer->mesh;
    for (size_t i = 0; i < plan.vertices.size(); i++) {
        std::copy_n(plan.vertices[i].data(), 3, mesh.getTile(0)->verts + 3 * i);
    }
    // Each search clears a table of this size, so it is no larger than it must be.
    peer->query.init(&mesh, std::max<size_t>(count + 1, 16));
    peer->corridor.resize(count);
    peer->corners.resize(3 * (count + 2));
    return peer;
}

void detour_destroy(detour_peer *peer) {
    delete peer;
}

double detour_path_length(detour_peer *peer, const float from[3], const float to[3]) {
    const float extents[3] = {0.05f, 1, 0.05f};
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    float start[3];
    float end[3];
    peer->query.findNearestPoly(from, extents, &peer->filter, &first, start);
    peer->query.findNearestPoly(to, extents, &peer->filter, &last, end);
    int polygons = 0;
    peer->query.findPath(first, last, start, end, &peer->filter, peer->corridor.data(), &polygons,
                         peer->corridor.size());
    if (!polygons || peer->corridor[polygons - 1] != last) {
        return -1;
    }
    int count = 0;
    peer->query.findStraightPath(start, end, peer->corridor.data(), polygons, peer->corners.data(),
                                 nullptr, nullptr, &count, peer->corners.size() / 3);
    double length = 0;
    for (const float *p = peer->corners.data(); count > 1; count--, p += 3) {
        length += std::sqrt((p[3] - p[0]) * (p[3] - p[0]) + (p[5] - p[2]) * (p[5] - p[2]));
    }
    return length;
}

struct detour_crowd {
    detour_peer *peer;
    dtCrowd agents;
    dtCrowdAgentParams params;
};

detour_crowd *detour_crowd_create(detour_peer *peer, int agents, float radius, float speed) {
    auto *crowd = new detour_crowd{peer, {}, {}};
    crowd->agents.init(agents, radius, &peer->mesh);
    dtObstacleAvoidanceParams avoidance = *crowd->agents.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5f;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 2;
    crowd->agents.setObstacleAvoidanceParams(0, &avoidance);
    crowd->params.radius = radius;
    crowd->params.height = 2;
    crowd->params.maxAcceleration = 8;
    crowd->params.maxSpeed = speed;
    crowd->params.collisionQueryRange = 12 * radius;
    crowd->params.pathOptimizationRange = 30 * radius;
    crowd->params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS |
                                DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    return crowd;
}

void detour_crowd_destroy(detour_crowd *crowd) {
    delete crowd;
}

void detour_crowd_add(detour_crowd *crowd, const float from[3], const float to[3]) {
    constexpr int LONGEST_CORRIDOR = 255; // it finds the rest as it nears the end of that
    const float extents[3] = {0.05f, 1, 0.05f};
    detour_peer *peer = crowd->peer;
    dtCrowdAgent *agent =
        crowd->agents.getEditableAgent(crowd->agents.addAgent(from, &crowd->params));
    peer->query.findNearestPoly(to, extents, &peer->filter, &agent->targetRef, agent->targetPos);
    int polygons = 0;
    peer->query.findPath(agent->corridor.getFirstPoly(), agent->targetRef, agent->npos,
                         agent->targetPos, &peer->filter, peer->corridor.data(), &polygons,
                         std::min<int>(peer->corridor.size(), LONGEST_CORRIDOR));
    float end[3];
    peer->query.closestPointOnPoly(peer->corridor.at(polygons - 1), agent->targetPos, end, nullptr);
    agent->corridor.setCorridor(end, peer->corridor.data(), polygons);
    agent->targetState = DT_CROWDAGENT_TARGET_VALID;
}

void detour_crowd_update(detour_crowd *crowd, float seconds) {
    crowd->agents.update(seconds, nullptr);
}

const float *detour_crowd_position(detour_crowd *crowd, int agent) {
    return crowd->agents.getAgent(agent)->npos;
}
